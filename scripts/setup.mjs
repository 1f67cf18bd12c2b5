// Makes a fresh clone ready to run: installs and builds whatever is missing or out of date.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (...args) => execFileSync('npm', args, { stdio: ['ignore', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json'))
  npm('ci', '--ignore-scripts', '--include=dev');

const sources = [...JSON.parse(readFileSync('tsconfig.json', 'utf8')).include, 'scripts'].flatMap((dir) =>
  readdirSync(dir, { recursive: true }).map((name) => `${dir}/${name}`),
);
if (changedAt('dist/schemas') < Math.max(...[...sources, 'package-lock.json'].map(changedAt)))
  npm('run', '--silent', 'build');
