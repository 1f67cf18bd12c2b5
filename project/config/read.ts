import { readTextFile } from '../../host/text-file.js';
import { describeIssues, messageOf } from '../../text/index.js';
import { CONFIG_KEYS, type Config, configSchema } from './schema.js';
import { parseYaml } from './yaml.js';

const SPELLINGS = new Map(CONFIG_KEYS.map((key) => [key.toLowerCase(), key]));

const NUMBER_KEYS = ['concurrency', 'attempts', 'maxFixRounds', 'maxReviewRounds', 'usd', 'minutes'];
const SWITCH_KEYS = [
  'trustEmail',
  'respec',
  'sandbox',
  'network',
  'approvePlan',
  'update',
  'land',
  'signOff',
  'sign',
  'ci',
];

/** What the text means under that key. Text that is not what the key takes is left for the schema to refuse. */
function meaningOf(text: string, key = ''): string | number | boolean {
  if (NUMBER_KEYS.includes(key) && /^\s*-?\d*\.?\d+\s*$/.test(text)) return Number(text);
  if (SWITCH_KEYS.includes(key) && /^(true|yes|on|false|no|off)$/i.test(text)) return /^(true|yes|on)$/i.test(text);
  return text;
}

/** Spells each key as the schema does, and drops those left empty. The names of variables keep their case. */
function tidy(value: unknown, path: string[] = []): unknown {
  if (typeof value === 'string') return meaningOf(value, path.at(-1));
  if (Array.isArray(value)) return value.map((item) => tidy(item, path));
  if (typeof value !== 'object' || value === null || (path.length === 3 && path[2] === 'env')) return value;
  const tidied = new Map<string, unknown>();
  for (const [written, child] of Object.entries(value)) {
    const folded = written.trim().toLowerCase();
    const isAgent = path.join() === 'agents';
    const key = isAgent ? folded : (SPELLINGS.get(folded) ?? written);
    if (tidied.has(key)) throw new Error(`${[...path, key].join('.')}: is given twice`);
    tidied.set(key, tidy(child, [...path, key]) ?? (isAgent ? {} : undefined));
  }
  return Object.fromEntries(tidied);
}

/** Runs `read`, and puts the file's name in front of its error. */
export function inFile<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Error(`${name}: ${messageOf(error)}`);
  }
}

export function parseConfig(value: unknown): Config {
  const parsed = configSchema.safeParse(tidy(value ?? {}));
  if (!parsed.success) throw new Error(describeIssues(parsed.error));
  return parsed.data;
}

export function readConfig(path: string): Config {
  const text = readTextFile(path);
  return inFile(path, () => parseConfig(parseYaml(text)));
}

/** The embedded server is this project's alone. On any other, a default would have two projects share a queue. */
export function requireTaskQueue(config: Config, configPath: string): string {
  if (config.taskQueue) return config.taskQueue;
  throw new Error(
    `${configPath}: taskQueue: is required with an outside Temporal, so that two projects never share one`,
  );
}
