// A hook of Claude Code, whose file tools run outside its sandbox. They keep to the checkout unless
// the user's own settings allow more, and this stops those from opening what the sandbox hides.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../../host/paths.js';
import { isVisible, ruleFor, type View } from '../../host/sandbox/access.js';

/** On any other status the tool would run. */
const REFUSE = 2;
process.exitCode = REFUSE;
process.on('uncaughtException', (error) => console.error(error.message));

const real = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));

const { rules }: View = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));
const { cwd, tool_name: tool, tool_input: input } = JSON.parse(readFileSync(0, 'utf8'));
const named: string[] = [
  input.file_path ?? input.path ?? '.',
  tool === 'Glob' ? input.pattern.replace(/[^/]*[*?[{].*/, '') : '.',
];
const path = real(resolve(cwd, ...named.map((part) => part.trim().replace(/^~(?=\/|$)/, homedir))));
const { access, path: ruled } = ruleFor(rules, path);
// A sandbox has these for itself. The host's hold every process's variables.
const isHosts = ruled === '/' && ['/proc', '/dev'].some((folder) => isInside(path, folder));
const holdsHidden = rules.some((rule) => isInside(rule.path, path) && !isVisible(rule.access));
const isAllowed = ['Edit', 'Write'].includes(tool) ? access === 'write' : isVisible(access);

if (isAllowed && !holdsHidden && !isHosts) process.exitCode = 0;
else console.error(`The sandbox does not let ${tool} reach ${path}`);
