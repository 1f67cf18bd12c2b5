import { unescape as percentDecoded } from 'node:querystring';
import { type Meaning, meaningOf } from './names.js';
import { findTokens } from './tokens.js';
import { isOrdinary, isUrl, looksRandom, mixesLettersAndDigits, passwordsIn } from './values.js';

/** `name=value` inside a value: a connection string, a query, a list of options or of headers, JSON. */
const INNER_PAIR = /(?<![\w.-])([\w.-]+)["']?(?:=|: +|":)["']?(?:(?:Bearer|Basic|Token) )?([^\s"'&;,]+)/gi;
const REGION_OR_MODEL = /^((us|eu|ap|ca|sa|me|af|europe|asia|global)[-.]|(\w+[./])?(claude|gpt|gemini|o\d)\b)/;

/** The less a name says, the more the value must look the part. */
const FITS: Record<Meaning, (value: string) => boolean> = {
  secret: () => true,
  likely: (value) => value.length >= 12 || mixesLettersAndDigits(value),
  possible: (value) => value.length >= 12 && mixesLettersAndDigits(value) && !/\s/.test(value),
  unknown: () => false,
  ordinary: () => false,
};

function isNamedSecret(name: string, value: string): boolean {
  return FITS[meaningOf(name)](value) && !isOrdinary(value);
}

/** The secrets in a named value: all of it, or parts of it. */
export function secretsInSetting(name: string, value: string): string[] {
  const isHeaders = /HEADERS$/i.test(name);
  const inner = [...value.matchAll(INNER_PAIR)].flatMap(([, key = '', part = '']) =>
    isNamedSecret(key, part) || (isHeaders && !/^anthropic-/i.test(key) && FITS.possible(part)) ? part : [],
  );
  // Whoever has the address of a hook can use it.
  const isHook = /hook/i.test(name) && isUrl(value) && looksRandom(value);
  const secrets = [
    ...(isHook || isNamedSecret(name, value) ? [value, value.replace(/^(Bearer |Basic |base64:)/i, '')] : []),
    ...inner,
    ...passwordsIn(value).flatMap((password) => [password, percentDecoded(password)]),
    ...findTokens(value).flatMap((token) => (passwordsIn(token.value).length > 0 ? [] : token.value)),
  ];
  return [...new Set(secrets)].filter((secret) => secret === value || isUrl(secret) || !isOrdinary(secret));
}

/** A variable may be a secret by its look alone. A data file has too many ids and hashes for that. */
export function secretsInVariable(name: string, untrimmed: string): string[] {
  const value = untrimmed.trim();
  const isOpaque = meaningOf(name) === 'unknown' && /^[\w+/=.-]{24,}$/.test(value) && looksRandom(value);
  return [...(isOpaque && !isOrdinary(value) ? [value] : []), ...secretsInSetting(name, value)];
}

export function holdsSecret(name: string, value: string): boolean {
  return secretsInVariable(name, value).length > 0;
}

/**
 * The secrets in a value that the configuration takes from a variable, and may pass on under another name. Being kept
 * out of the file is a sign of its own, so it counts unless a name or its look says otherwise.
 */
export function secretsInFilled(names: string[], value: string): string[] {
  const isPlain =
    names.some((name) => meaningOf(name) === 'ordinary') ||
    isOrdinary(value) ||
    REGION_OR_MODEL.test(value) ||
    !FITS.likely(value);
  return [...(isPlain ? [] : [value]), ...names.flatMap((name) => secretsInVariable(name, value))];
}
