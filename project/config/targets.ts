import { signerOf } from '../../host/signer.js';
import type { Target } from '../settings.js';
import { withOwnScript } from './own-files.js';
import type { TargetConfig } from './schema.js';
import type { Variables } from './variables.js';

const SECRET_RULE = 'must be base64 after "whsec_". Make one with: echo whsec_$(openssl rand -base64 32)';

/** One entry of `notify`. */
export function resolveTarget(
  { on, ...target }: TargetConfig,
  field: string,
  dir: string,
  variables: Variables,
): Target {
  if (target.command)
    return { name: `${field} (command)`, on, kind: 'command', command: withOwnScript(target.command, dir) };
  const { problems } = variables;
  const kind = target.slack ? 'slack' : 'webhook';
  const known = problems.length;
  const url = variables.expand(`${field}.${kind}`, target[kind] ?? '');
  const secret = target.secret ? variables.expand(`${field}.secret`, target.secret) : null;
  variables.secrets.push(...[url, secret ?? ''].filter(Boolean));
  const isFilledIn = problems.length === known;
  if (isFilledIn && !isHttpUrl(url)) problems.push(`${field}.${kind}: must be an http or https URL`);
  if (isFilledIn && secret && !canSign(secret)) problems.push(`${field}.secret: ${SECRET_RULE}`);
  const name = `${field} (${kind})`;
  return kind === 'slack' ? { name, on, kind, url } : { name, on, kind, url, secret };
}

function isHttpUrl(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

function canSign(secret: string): boolean {
  try {
    signerOf(secret);
    return true;
  } catch {
    return false;
  }
}
