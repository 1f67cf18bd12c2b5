import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { Hono } from 'hono';
import { validate } from '../../client/errors.js';
import { listRuns, type RunFiles } from '../../project/logs.js';
import type { Env } from '../auth/viewer.js';
import { refuse } from '../errors.js';
import type { Site } from '../site.js';
import { type Logs, type LogText, logQuery } from './shapes.js';

const PAGE_BYTES = 256 * 1024;

const isInsideCharacter = (byte = 0): boolean => (byte & 0xc0) === 0x80;

async function readPage(path: string, wanted: number | undefined): Promise<LogText> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const from = Math.min(wanted ?? Math.max(size - PAGE_BYTES, 0), size);
    // A little more, to finish the last character.
    const { buffer, bytesRead } = await file.read(Buffer.alloc(PAGE_BYTES + 4), 0, PAGE_BYTES + 4, from);
    let [start, end] = [0, Math.min(bytesRead, PAGE_BYTES)];
    while (start < end && isInsideCharacter(buffer[start])) start++;
    while (end < bytesRead && isInsideCharacter(buffer[end])) end++;
    return { text: buffer.toString('utf8', start, end), from: from + start, next: from + end, size };
  } finally {
    await file.close();
  }
}

/** Logs stay on the host that ran the step, and had their secrets hidden as they were written. */
export function logRoutes(site: Site): Hono<Env> {
  const runsOf = async (id: string): Promise<RunFiles[]> => listRuns(site.settings.stateDir, (await site.task(id)).id);

  return new Hono<Env>()
    .get('/tasks/:id/logs', async (c) => {
      const runs = await runsOf(c.req.param('id'));
      const logs = runs.map(({ transcript, title, run, prompt }) => ({
        name: basename(transcript),
        title,
        run,
        hasPrompt: !!prompt,
      }));
      return c.json({ logs } satisfies Logs);
    })
    .get('/tasks/:id/logs/:name', async (c) => {
      const { part, from } = validate(logQuery, c.req.query());
      const run = (await runsOf(c.req.param('id'))).find(
        ({ transcript }) => basename(transcript) === c.req.param('name'),
      );
      return c.json(await readPage(run?.[part] ?? refuse(404, 'This host has no such log.'), from));
    });
}
