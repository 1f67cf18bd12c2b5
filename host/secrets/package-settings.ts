import { meaningOf } from './names.js';
import { type Entry, secretsInFile } from './settings-file.js';
import { isOrdinary, looksRandom } from './values.js';
import { secretsInSetting } from './variables.js';

/** Credentials that the usual ways to write and name a setting do not cover. */
const OWN_SYNTAX = [
  // npm and Yarn, in a comment too.
  /\b(?:_auth|_authToken|_password|npmAuthIdent)["']?[ \t=:]+["']?(?:[^\s"':{]+:)?([^\s"']+)/g,
  // A .netrc under another name.
  /\b(?:machine|login)\s+\S+\s+password\s+(?:"([^"\n]+)"|(\S+))/g,
  // Bundler and Composer name a credential after its host.
  /^BUNDLE_(?!BUILD|LOCAL|MIRROR|GEM__GITHUB_USERNAME)(?=\S*__)\S+: "?(?:[^\s":]+:([^\s"]+)|([\w-]{16,}))/gm,
  /"[\w-]+\.[\w.-]+"\s*:\s*"([\w-]{20,})"/g,
  // A token in the place of a user's name.
  /(?<![\w-])([\w-]{20,})(?::|\s+password\s+)x-oauth-basic/g,
  // Maven's headers, and conda's channels.
  /(?:Token|Authorization)<\/name>\s*<value>(?:\w+ )?([^\s<]+)/g,
  /\/t\/([\w-]{20,})/g,
];

/** These files serve every project, so one value that is mistaken for a secret would stop commits in all. */
const NO_CREDENTIAL = [
  /\$\{|^\$([A-Z_][A-Z\d_]*|[a-z_]+)$|^%\w+%$/,
  /^[A-Za-z][a-z]{0,10}$/,
  // What stands for a password beside GitHub's tokens, in Maven's sample, and in a new Nexus.
  /^(x-oauth-basic$|optional; |(admin|deployment|password)123$)/,
];
const ANY_KIND_OF_KEY = /(?<!(api|access|secret|private|auth|master)[._-]?)key$/i;
const ANONYMOUS_LOGIN = /\blogin\s+anonymous\s+password\s+\S+/g;
const LONE_USER_IN_URL = /(?<=:\/\/)[^\s/@:]+:?@/g;

/** The tokens and passwords in a package manager's settings file, each with the name that it has there, if any. */
export async function secretsInPackageSettings(path: string, content: string): Promise<Entry[]> {
  const text = content
    .replace(ANONYMOUS_LOGIN, '')
    .replace(LONE_USER_IN_URL, (user) => (looksRandom(user) ? user : ''));
  // A name that only hints, such as `RELEASE_KEY_ALIAS` or `repoKey`, is not enough.
  const named = (await secretsInFile(path, text)).filter(
    ([name, value]) => (meaningOf(name) !== 'possible' && !ANY_KIND_OF_KEY.test(name)) || looksRandom(value),
  );
  const urls = text.split(/[\s"'<>]+/).filter((word) => word.includes('://'));
  const unnamed = [
    ...urls.flatMap((url) => secretsInSetting('', url)),
    ...OWN_SYNTAX.flatMap((syntax) => [...text.matchAll(syntax)]).map(([, one, other]) => one ?? other ?? ''),
  ];
  return [...unnamed.map((value): Entry => ['', value]), ...named].filter(
    ([, value]) => !isOrdinary(value) && !NO_CREDENTIAL.some((shape) => shape.test(value)),
  );
}
