// What the name of a variable or a setting says about its value.

const SECRET_WORD = /(PASSWORD|PASSWD|PASSPHRASE|SECRET|CREDENTIAL)S?$|TOKEN$|^(BEARER|AUTHORIZATION)$/;
/** These mean a secret only at the end: `DB_PASS`, but not `PASS_THROUGH`. */
const LAST_WORD = /^(API|ACCESS|PRIVATE|SECRET|AUTH|MASTER)?KEY$|^(DB|SSH|STORE|KEY)?PASS$|^(PWD|PW|PAT)$/;
const HINT_WORD = /^(KEYS?|TOKENS|AUTH|SALT|PEPPER|COOKIE|SIG|SIGNATURE|SIGNING|PRIVATE|CREDS?)$/;

const NO_SECRET =
  /^PWD$|(^|_)(PUBLIC|PUBLISHABLE|CACHE|SORT|PARTITION|PRIMARY|FOREIGN|PROJECT|CONFIG)_KEY$|^(NEXT|EXPO)_PUBLIC_/;

/** A name that ends in one of these describes something, as in `SSH_KEY_PATH` and `TOKEN_TTL`. */
const DESCRIBING_WORD = new RegExp(
  `(PATH|FILE|DIR|NAME)S?$|^(${[
    'HOME|ROOT|FOLDER|SOCK|SOCKET|SHELL|TERM|LANG|LOCALE|TZ|ENV|USER|EMAIL|DOMAIN|HOST|PORT|URL|URI|ENDPOINT',
    'REGION|LOCATION|ZONE|MODEL|PROFILE|PROJECT|BUCKET|ARN|ID|VERSION|SHA|COMMIT|REVISION|BRANCH|REF|CHECKSUM',
    'TYPE|MODE|LEVEL|METHOD|PROVIDER|BACKEND|STORE|HELPER|COMMAND|ALGORITHM|FORMAT|PREFIX|HEADER|FIELD|POLICY',
    'ISSUER|AUDIENCE|SCOPES?|TTL|MS|TIMEOUT|EXPIRY|EXPIRATION|LIFETIME|LENGTH|LIMIT|ENABLED|OPTS|OPTIONS|FLAGS',
  ].join('|')})$`,
);

export type Meaning = 'secret' | 'likely' | 'possible' | 'unknown' | 'ordinary';

/** `apiKey`, `api-key` and `API_KEY_2` are all `API`, `KEY`. */
function wordsOf(name: string): string[] {
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1 $2');
  return spaced.toUpperCase().match(/[A-Z]+/g) ?? [];
}

export function meaningOf(name: string): Meaning {
  const words = wordsOf(name);
  const [last = '', joined] = [words.at(-1), words.join('_')];
  if (/^TEMPORAL_GRPC_META_|_KEY_DATA$/.test(joined)) return 'secret';
  if (NO_SECRET.test(joined) || DESCRIBING_WORD.test(last)) return 'ordinary';
  // Any list of things may call a field `key`.
  if (name === 'key') return 'possible';
  if (SECRET_WORD.test(last) || LAST_WORD.test(last)) return 'secret';
  if (words.some((word) => SECRET_WORD.test(word)) || /(API|ACCESS|PRIVATE)_KEY|CUSTOM_HEADERS/.test(joined))
    return 'likely';
  return words.some((word) => HINT_WORD.test(word)) ? 'possible' : 'unknown';
}

/** For where only the name is at hand. `holdsSecret` is the better judge. */
export function isSecretName(name: string): boolean {
  return ['secret', 'likely'].includes(meaningOf(name));
}
