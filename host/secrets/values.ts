// What the look of a value says about it.

const ORDINARY = [
  /^(true|false|yes|no|on|off|none|null|)$/i,
  /^(~|\.\.?|\/([a-z]+|Users|Library|Volumes))\//,
  /^[\w./-]+\.(json|ya?ml|toml|pem|key|crt|pub|p12|pfx|jks|txt|sock)$/,
  // A reference to another variable, or a gap in a template.
  /^(\$[A-Z_]+|\$\{.*\}|\$\(.*\)|\{\{.*\}\}|<.*>)$/,
  // A label, such as "Enter your password".
  /^[A-Z][a-z]+( [a-z]+)+[.:?!]?$/,
];

const STOCK_VALUES = [
  /^(postgres(ql)?|(my|test)?_?passw[o0]rd|development|production|localhost|undefined|required|disabled)$/i,
  /^((change|replace)[-_]?(me|this|it)|placeholder|your[-_ ][a-z_ -]+|[x0*.]+)$/i,
];

const MADE_UP = /example|sample|dummy|fake|your|placeholder|redacted|123456|abcdef|(.)\1{5}|(.{2,8})\2{2}/i;

export function isUrl(value: string): boolean {
  return /^[a-z][\w+.:-]*:\/\/\S*$/i.test(value);
}

/** A switch, a path or a URL is no secret, whatever its name. A URL may still hold one. */
export function isOrdinary(value: string): boolean {
  return isUrl(value) || ORDINARY.some((shape) => shape.test(value));
}

/** What everybody's development settings say. Hiding it would garble every text, and protect nothing. */
export function isStock(value: string): boolean {
  return STOCK_VALUES.some((stock) => stock.test(value));
}

/** Typed by a person for a manual or a test, in the shape of a real token. */
export function isMadeUp(token: string): boolean {
  return MADE_UP.test(token);
}

export function mixesLettersAndDigits(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

/** Has a long run in which digits, small letters and capitals take turns, as no word, version or date does. */
export function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Za-z0-9+]{16,}/g) ?? [];
  return runs.some((run) => (run.match(/\d+|[a-z]+|[A-Z]+/g) ?? []).length > run.length / 3 && /\d/.test(run));
}

/** The password in each URL of a text. With no password, an HTTP user name is a token. */
export function passwordsIn(text: string): string[] {
  return [...text.matchAll(/(https?)?:\/\/([^\s/@:]*)(?::([^\s/]*))?@/g)].flatMap(
    ([, http, user = '', password]) => password || (http && (user.length >= 16 || /\d/.test(user)) ? user : []),
  );
}
