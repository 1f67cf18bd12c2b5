import { basename, extname } from 'node:path';
import { parseEnv } from 'node:util';
import { parse as parseYaml } from 'yaml';
import { parseJson } from '../json.js';
import { secretsInSetting, secretsInVariable } from './variables.js';

export type Entry = [name: string, value: string];

const DOTENV = /^\.?env(rc)?($|[._-])|\.(env|vars)$/i;
const SETTINGS_FILE =
  /\.(jsonc?|json5|ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|tfvars|pem|key|p8)$|^\.?[^.]+$|settings|config/i;
const LOCK_FILE = /[-.]lock(\.\w+)?$/;

/** Ways to write a setting that need no parser, and that still work in a file which its parser refuses. */
const ASSIGNMENTS = [
  // Quoted, in any language: `password = "…"`, `'password' => '…'`, `define('PASSWORD', '…')`, `key="…" value="…"`.
  /(?<![\w.-])(?!key="[\w.-]+" value=)([\w.-]+)(?:["'\]]*[ \t]*(?:=>|[=:])|['"],(?<=\(['"][\w.-]+['"],)|" value=)[ \t]*(?:"([^"\n]+)"|'([^'\n]+)')/g,
  // Bare, as in INI, .properties and .npmrc, where a registry's address may come first.
  /^[ \t]*(?:export +|\/\/\S+:)?([\w.-]+)[ \t]*[=:][ \t]*([^\s"'].*?)(?:[ \t][#;].*)?$/gm,
  /<([\w.-]+)>([^<\n]+)<\//g,
];
const OWN_SYNTAX: Record<string, RegExp> = {
  '.netrc': /\b(password)\s+(?:"([^"\n]+)"|(\S+))/g,
  '.pgpass': /^()(?:[^:\n]*:){4}(.+)$/gm,
};

/** Whether the name says that the file is there to hold secrets. */
export function isSecretsFile(name: string): boolean {
  return DOTENV.test(name) || /secret|credential|passw|token|\.(pem|key)$|^id_|^\.\w+rc$/i.test(name);
}

export function isSettingsFile(name: string): boolean {
  return isSecretsFile(name) || (SETTINGS_FILE.test(name) && !LOCK_FILE.test(name));
}

/** The secrets in a settings file of any common format, each with the name that it has there. */
export async function secretsInFile(path: string, text: string): Promise<Entry[]> {
  const name = basename(path);
  const isDotenv = DOTENV.test(name);
  const entries = (await parsed(name, text).catch(() => undefined)) ?? assignmentsIn(name, text);
  if (isDotenv) entries.push(...(Object.entries(parseEnv(text)) as Entry[]));
  const judge = isDotenv ? secretsInVariable : secretsInSetting;
  const named = entries.flatMap(([key, value]) => judge(key, value.trim()).map((secret): Entry => [key, secret]));
  return [...named, ...unnamedSecrets(name, text.trim()).map((secret): Entry => ['', secret])];
}

function unnamedSecrets(name: string, text: string): string[] {
  // A file that is one word, such as Rails' master.key, is the value of its own name.
  if (/^[^\s="{]+=*$/.test(text)) return secretsInVariable(name.replace(/\.txt$/, ''), text);
  const keys = text.matchAll(/PRIVATE KEY[A-Z ]*-----\n(?:.+: .+\n)*([\w+/=\s]+)-----END/g);
  const urls = text.match(/^\w+:\/\/\S+$/gm) ?? [];
  return [...[...keys].map(([, body = '']) => body), ...urls.flatMap((url) => secretsInSetting('', url))];
}

async function parsed(name: string, text: string): Promise<Entry[] | undefined> {
  const extension = extname(name).toLowerCase();
  if (extension === '.toml') return leavesOf((await import('smol-toml')).parse(text));
  if (extension === '.yaml' || extension === '.yml') {
    // With this schema a password of digits stays as it is written.
    return leavesOf(parseYaml(text, { schema: 'failsafe', logLevel: 'error' }));
  }
  const json = parseJson(text);
  return typeof json === 'object' ? leavesOf(json) : undefined;
}

/** Each value is named by its key, after its parent's: `secrets.stripe` says more than `stripe`. */
function leavesOf(node: unknown, keys: string[] = []): Entry[] {
  if (Array.isArray(node)) return node.flatMap((item) => leavesOf(item, keys));
  if (typeof node !== 'object' || node === null)
    return [
      [keys.at(-1) === 'key' && !/api|secret|auth/i.test(keys.join()) ? 'key' : keys.slice(-2).join('.'), String(node)],
    ];
  const { name } = node as { name?: unknown };
  return Object.entries(node).flatMap(([key, child]) =>
    leavesOf(child, [...keys, key === 'value' && typeof name === 'string' ? name : key]),
  );
}

function assignmentsIn(name: string, text: string): Entry[] {
  const own = OWN_SYNTAX[name];
  // In source code, what is not quoted is an expression.
  const isCode = /\.(py|rb|php|[cm]?[jt]s|exs|jsonc?|json5)$/.test(name);
  return (own ? [own] : ASSIGNMENTS.slice(0, isCode ? 1 : undefined))
    .flatMap((syntax) => [...text.matchAll(syntax)])
    .map(([, key, value, singleQuoted]) => [key || 'password', value ?? singleQuoted ?? '']);
}
