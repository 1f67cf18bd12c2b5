import colors from 'picocolors';
import { diffBetween } from '../activities/local.js';
import { findProject } from '../project/project.js';
import { printable } from '../text/index.js';
import type { CommonOptions } from './options.js';

/** Exact when piped, so that it applies. On a terminal it is coloured, and cannot drive the screen. */
export async function diffText({ config, json }: CommonOptions, from: string, to: string): Promise<string | Buffer> {
  if (json || !process.stdout.isTTY) return await diffBetween(findProject(config), from, to, 'exact');
  const patch = await diffBetween(findProject(config), from, to, 'readable');
  return printable(patch.toString())
    .replace(/^\+.*/gm, colors.green)
    .replace(/^-.*/gm, colors.red)
    .replace(/^diff .*/gm, colors.bold);
}
