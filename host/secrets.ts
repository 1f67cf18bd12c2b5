const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT|KEY_DATA)$|^TEMPORAL_GRPC_META_/i;

/** A shorter value is more likely an ordinary word than a secret, and hiding it would garble every text. */
export const MIN_SECRET_LENGTH = 8;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => [
    ...(isSecretName(name) ? [value] : []),
    ...passwordsIn(value),
  ]);
}

export function passwordsIn(url: string): string[] {
  const [, user, password] = /^\w[\w+.-]*:\/\/([^/@:]*)(?::([^/@]*))?@/.exec(url) ?? [];
  // With no password, an HTTP user name is a token.
  return [password ?? (url.startsWith('http') ? user : undefined) ?? ''];
}
