import { createHash, generateKeyPairSync } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { shellEnvironment } from '../../dist/activities/environment.js';
import { holdsSecret } from '../../dist/host/secrets/variables.js';
import { parseConfig } from '../../dist/project/config/read.js';
import { resolveSettings } from '../../dist/project/config/resolve.js';
import { secretsOf } from '../../dist/project/secrets.js';
import { scratch, writeFiles } from '../support/repository.js';

afterEach(() => vi.unstubAllEnvs());

/** The same in every run, and written nowhere, so that no scanner takes this file for a leak. */
const random = (length, seed = '') =>
  createHash('shake256', { outputLength: 400 }).update(seed).digest('base64').replace(/\W/g, '').slice(0, length);
const SECRET = 'tr0ub4dor-and-3';
const githubToken = `ghp_${random(36)}`;
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });

function project({ env = {}, files = {}, inHome = {}, config = {} } = {}) {
  const [dir, home] = [scratch(), scratch()];
  writeFiles(dir, files);
  writeFiles(home, inHome);
  vi.stubEnv('HOME', home);
  vi.stubEnv('NETRC', `${home}/logins`);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { settings } = resolveSettings(parseConfig(config), { configPath: `${dir}/lastword.yaml`, dir, stateDir: dir });
  const redact = async (text) => (await secretsOf(settings)).redact(text);
  const findIn = async (content, before) =>
    (await secretsOf(settings)).findIn({
      path: 'a',
      content: Buffer.from(content),
      before: before && Buffer.from(before),
    });
  return { settings, dir, home, redact, findIn };
}

test.each([
  ['PGPASSWORD', SECRET],
  ['SECRET_KEY_BASE', SECRET],
  ['AWS_BEARER_TOKEN_BEDROCK', SECRET],
  ['MYSQL_PWD', SECRET],
  ['npm_config__authToken', ` ${SECRET}\n`],
  ['ANTHROPIC_CUSTOM_HEADERS', `X-Team: shop\nX-Gateway: ${SECRET}`],
  ['OTEL_EXPORTER_OTLP_HEADERS', `Authorization=Bearer ${SECRET},team=shop`],
  ['DATABASE_URL', `postgres://app:${SECRET}@db/shop`],
  ['CONNECTION', `Server=db;Password=${SECRET};Pooling=true`],
  ['FEED_URL', `https://example.com/feed?token=${SECRET}`],
  ['JAVA_OPTS', `-Xmx1g -Ddb.password=${SECRET}`],
])('the secret in %s is hidden', async (name, value) => {
  expect(holdsSecret(name, value)).toBe(true);
  expect(await project({ env: { [name]: value } }).redact(`saw ${SECRET}.`)).toBe('saw [redacted].');
});

test('a random value is a secret under a name that says nothing', async () => {
  expect(await project({ env: { ACME: random(40) } }).redact(random(40))).toBe('[redacted]');
});

test.each([
  ['NODE_ENV', 'development'],
  ['API_URL', 'https://api.example.com/v1'],
  ['OAUTH_TOKEN_URL', 'https://id.example.com/oauth2/token'],
  ['SSH_KEY_PATH', 'keys/deploy_ed25519'],
  ['GOOGLE_APPLICATION_CREDENTIALS', 'service-account.json'],
  ['TLS_KEY', '/etc/ssl/private/shop'],
  ['SSH_AUTH_SOCK', '/tmp/ssh-a1b2c3d4e5f6g7h8/agent.1'],
  ['GITHUB_SHA', createHash('sha1').digest('hex')],
  ['GIT_CONFIG_KEY_0', 'safe.directory'],
  ['GIT_AUTHOR_NAME', 'Shop Bot 2000'],
  ['MAX_THINKING_TOKENS', '10000000'],
  ['CORS_HEADERS', 'Content-Type,Authorization'],
  ['PWD', '/srv'],
])('%s=%s is no secret', async (name, value) => {
  expect(holdsSecret(name, value)).toBe(false);
  expect(await project({ env: { [name]: value } }).redact(value)).toBe(value);
});

test("the forge's token cannot stand in the file, and the error does not show it", () => {
  const dir = scratch();
  const where = { configPath: `${dir}/lastword.yaml`, dir, stateDir: dir };
  const { problems } = resolveSettings(parseConfig({ forge: { token: SECRET } }), where);
  expect(problems).toEqual(['forge.token: must be a variable, as in "${NAME}", since agents can read this file']);
});

test('a stock password garbles no text', async () => {
  expect(await project({ env: { PGPASSWORD: 'postgres' } }).redact('start postgres')).toBe('start postgres');
});

test('checks keep the ordinary variables that an agent is given, and lose its secrets', () => {
  const ordinary = { AWS_REGION: 'eu-central-1', SMART: 'claude-sonnet-4-5', HOME: '/home/shop', TIER: 'production' };
  const env = { PATH: '/opt/x:${PATH}', A: '${AWS_REGION} ${SMART} ${HOME} ${TIER}', B: '${MINE}' };
  const { settings } = project({ env: { ...ordinary, MINE: SECRET }, config: { agents: { claude: { env } } } });
  const { env: given } = shellEnvironment(settings, 'check', {}, '');
  expect(given).toMatchObject({ ...ordinary, PATH: process.env.PATH });
  expect(given).not.toHaveProperty('MINE');
});

test.each([
  ['.env', `\uFEFFexport DB_PASSWORD="${SECRET}" # live\r\nNODE_ENV=development\r\n`],
  ['deep/er/.env.local', `NODE_ENV=development\nDB_PASSWORD = '${SECRET}'`],
  ['windows.env', Buffer.from(`\uFEFFDB_PASSWORD=${SECRET}\r\n`, 'utf16le')],
  ['latin.env', Buffer.from(`# café\nDB_PASSWORD=${SECRET} # live\n`, 'latin1')],
  ['app.json', JSON.stringify({ mode: 'development', stripe: { apiKey: SECRET }, list: [{ key: 'development' }] })],
  ['commented.json', `{\n  // live\n  "clientSecret": "${SECRET}",\n}`],
  ['database.yml', `development:\n  adapter: development\n  password: >-\n    ${SECRET}\n`],
  ['pod.yaml', `env:\n  - name: API_TOKEN\n    value: ${SECRET}\n`],
  ['several.yaml', `a: development\n---\npassword: ${SECRET}\n`],
  ['app.toml', `mode = "development"\n[secrets]\nstripe = '${SECRET}'\n`],
  ['credentials', `[development]\naws_secret_access_key = ${SECRET}\n`],
  ['gradle.properties', `signing.password=${SECRET}\n`],
  ['settings.xml', `<server><id>development</id><password>${SECRET}</password></server>`],
  ['.npmrc', `//registry.example.com/:_authToken=${SECRET}\n`],
  ['.netrc', `machine example.com login development password ${SECRET}\n`],
  ['.pgpass', `db:5432:development:app:${SECRET}\n`],
  ['local_settings.py', `MODE = "development"\nSECRET_KEY = '${SECRET}'\n`],
  ['wp-config.php', `<?php define('DB_PASSWORD', '${SECRET}');`],
  ['master.key', `${SECRET}\n`],
])('the secret in %s, in a copied folder, is hidden', async (name, content) => {
  const { redact } = project({ files: { [`local/${name}`]: content }, config: { copy: ['local'] } });
  expect(await redact(`${SECRET} in development`)).toBe('[redacted] in development');
});

test('each line of a copied private key is hidden, and its armour is not', async () => {
  const [armour, , line] = pem.split('\n');
  const { redact } = project({ files: { 'tls.pem': pem }, config: { copy: ['tls.pem'] } });
  expect(await redact(`${armour} ${line}`)).toBe(`${armour} [redacted]`);
});

test('the samples among copied dependencies are no secrets', async () => {
  const files = { 'node_modules/a/.env': `TOKEN=${SECRET}`, 'web/node_modules/a/.env': `TOKEN=${SECRET}` };
  expect(await project({ files, config: { copy: ['node_modules', 'web'] } }).redact(SECRET)).toBe(SECRET);
});

test('secrets are gathered once, and again when a copied file is edited or added', async () => {
  const { settings, dir, redact } = project({ files: { 'local/.env': 'A=1' }, config: { copy: ['local', '.env'] } });
  expect(await secretsOf(settings)).toBe(await secretsOf(settings));
  for (const path of ['local/.env', 'local/new/.env', '.env']) {
    writeFiles(dir, { [path]: `TOKEN=${random(12, path)}` });
    expect(await redact(random(12, path))).toBe('[redacted]');
  }
});

const PLAIN_TOKEN = random(32);

test.each([
  ['.npmrc', `\uFEFF//npm.acme.io/:_authToken=${PLAIN_TOKEN}\r\n`],
  ['.npmrc', `; //npm.acme.io/:_auth = "${PLAIN_TOKEN}"\n`],
  ['.npmrc', `@acme:registry=https://shop:${PLAIN_TOKEN}@npm.acme.io/\n`],
  ['.yarnrc', `"//npm.acme.io/:_authToken" "${PLAIN_TOKEN}"\n`],
  ['.yarnrc.yml', `npmScopes:\n  acme:\n    npmAuthIdent: "shop:${PLAIN_TOKEN}"\n`],
  ['.bunfig.toml', `[install.scopes]\nacme = { token = "${PLAIN_TOKEN}" }\n`],
  ['.config/pnpm/rc', `//npm.acme.io/:_password=${PLAIN_TOKEN}\n`],
  ['.config/pip/pip.conf', `[global]\nextra-index-url =\n  https://${PLAIN_TOKEN}@pypi.acme.io/simple\n`],
  ['.config/pypoetry/auth.toml', `[pypi-token]\nacme = "${PLAIN_TOKEN}"\n`],
  ['.condarc', `channels:\n  - https://conda.acme.io/t/${PLAIN_TOKEN}/main\n`],
  ['.netrc', `machine acme.io\n  password "${PLAIN_TOKEN}"\n  login shop\n`],
  ['.netrc', `machine acme.io login ${PLAIN_TOKEN} password x-oauth-basic\n`],
  ['.gradle/gradle.properties', `acmeKey=${PLAIN_TOKEN}\n`],
  ['logins', `machine acme.io login shop password ${PLAIN_TOKEN}\n`],
  ['.cargo/credentials', `[registry]\ntoken = "${PLAIN_TOKEN}"\n`],
  ['.m2/settings.xml', `<server><password>${PLAIN_TOKEN}</password></server>`],
  ['.m2/settings.xml', `<name>Private-Token</name>\n<value>${PLAIN_TOKEN}</value>`],
  ['.gradle/gradle.properties', `acmePassword=${PLAIN_TOKEN}\n`],
  ['.bundle/config', `---\nBUNDLE_GEMS__ACME__IO: "shop:${PLAIN_TOKEN}"\n`],
  ['.composer/auth.json', JSON.stringify({ 'github-oauth': { 'git.acme.io': PLAIN_TOKEN } })],
  ['.nuget/NuGet/NuGet.Config', `<add key="ClearTextPassword" value="${PLAIN_TOKEN}" />`],
])("a credential in a package manager's ~/%s is hidden and found (%#)", async (path, content) => {
  const { redact, findIn } = project({ inHome: { [path]: content } });
  expect(await redact(`saw ${PLAIN_TOKEN}.`)).toBe('saw [redacted].');
  expect(await findIn(content)).toContainEqual({ kind: expect.stringContaining('package'), value: PLAIN_TOKEN });
});

test.each([
  ['.npmrc', 'registry=https://npm.acme.io:8443/v2/\n//npm.acme.io/:_authToken=${NPM_TOKEN}\n:username=deploy-2024'],
  ['.bunfig.toml', 'a = { token = "$npm_token" }\nb = { username = "deploy-2024", password = "$NPM_PASS2" }'],
  ['.yarnrc.yml', 'npmAuthIdent: "${NPM_LOGIN:-nobody-at-all}"'],
  ['.config/uv/uv.toml', 'index-url = "https://oauth2accesstoken@pypi.acme.io/simple"'],
  [
    '.netrc',
    'machine a password x-oauth-basic\nmachine b password "internal"\ndefault login anonymous password me@acme.io',
  ],
  ['.m2/settings.xml', '<privateKey>${user.home}/.ssh/id_rsa</privateKey><password>${env.PASS}</password>'],
  ['.m2/repository/a/settings.xml', `<password>${PLAIN_TOKEN}</password>`],
  ['.gradle/gradle.properties', 'RELEASE_KEY_ALIAS=upload-key-2024\nprivateRepoLogin=deploy-user-01'],
  ['.gradle/gradle.properties', 'artifactory_repoKey=libs-release-local\nnexusPassword=admin123'],
  ['.bundle/config', 'BUNDLE_GEM__GITHUB_USERNAME: "acme-engineering"'],
  ['.bundle/config', 'BUNDLE_WITHOUT: "test:integration-2"\nBUNDLE_MIRROR__ALL: "https://gems.acme.io"'],
  ['.nuget/NuGet/NuGet.Config', '<add key="ClearTextPassword" value="%FEED_TOKEN%" />'],
])('the ordinary values in ~/%s are no secrets', async (path, content) => {
  const { redact, findIn } = project({ inHome: { [path]: content } });
  expect([await redact(content), await findIn(content)]).toEqual([content, []]);
});

test("a package manager's odd files are passed over, and an edit or a new file counts", async () => {
  const inHome = {
    '.yarnrc.yml': 'a: &a [*a',
    '.bunfig.toml': '= [',
    '.condarc': Buffer.from([0, 255, 0]),
    '.m2/a': '',
  };
  const { settings, home, redact } = project({ inHome, env: { PIP_CONFIG_FILE: '/dev/zero' } });
  mkdirSync(`${home}/.yarnrc`);
  symlinkSync('.netrc', `${home}/.netrc`);
  expect(await secretsOf(settings)).toBe(await secretsOf(settings));
  for (const path of ['.npmrc', '.bunfig.toml', '.m2/settings.xml', '.config/pip/pip.conf']) {
    writeFiles(home, { [path]: `password = "${random(12, path)}"` });
    expect(await redact(random(12, path))).toBe('[redacted]');
  }
});

const TOKENS = [
  githubToken,
  `sk-ant-api03-${random(93)}AA`,
  `sk_live_${random(24)}`,
  `rk_live_${random(120)}`,
  `glpat-${random(24)}`,
  `tskey-auth-${random(12)}-${random(32)}`,
  `npm_${random(36)}`,
  `xoxb-2718281828-3141592653-${random(24)}`,
  `AKIA${random(15).toUpperCase()}7`,
  pem.trim(),
];

test.each(TOKENS.map((token) => [token.slice(0, 4), token]))(
  'a %s… never seen is hidden and found',
  async (_, token) => {
    const { redact, findIn } = project();
    const text = `// secretlint-disable access_key\nuse "${token}" here`;
    expect(await redact(text)).toBe('// secretlint-disable access_key\nuse "[redacted]" here');
    expect(await findIn(text)).toEqual([{ kind: expect.stringContaining('rule'), value: token }]);
  },
);

test('only the secret itself is taken from a line that a rule recognises', async () => {
  const text = `aws_secret_access_key = ${random(40)}\npostgres://app:${random(20)}@db.acme.io/shop`;
  expect(await project().redact(text)).toBe(
    'aws_secret_access_key = [redacted]\npostgres://app:[redacted]@db.acme.io/shop',
  );
});

test.each([
  ['as it is', `x = ${SECRET}`],
  ['in base64', Buffer.from(`DB_PASSWORD=${SECRET}\n`).toString('base64')],
  ['in UTF-16', Buffer.from(SECRET, 'utf16le')],
  ['far into a binary file', Buffer.concat([Buffer.alloc(1024 * 1024 - 5, 0xff), Buffer.from(SECRET)])],
])('a known secret is found in a file %s', async (_, content) => {
  const { findIn } = project({ files: { '.env': `DB_PASSWORD=${SECRET}` }, config: { copy: ['.env'] } });
  expect((await findIn(content)).map(({ kind }) => kind)).toContain('DB_PASSWORD in .env');
});

test('a secret that the file already held is not found again', async () => {
  expect(await project().findIn(`${githubToken}\nmore`, githubToken)).toEqual([]);
});

test('a password that is a word is found only beside its name', async () => {
  const { findIn } = project({ env: { DB_PASSWORD: 'sunshine' } });
  expect(await findIn('Expect sunshine.')).toEqual([]);
  expect(await findIn('DB_PASSWORD=sunshine')).toEqual([{ kind: 'the variable DB_PASSWORD', value: 'sunshine' }]);
});

test.each([
  'postgres://app:s3cr3t-pw@localhost:5432/shop',
  'mongodb+srv://shop:Hunter2024@cluster0.mongodb.net/shop',
  `mysql://app:${random(24)}@db.example.com/shop`,
  'https://alice:opensesame1@intranet.acme.io',
  'AKIAIOSFODNN7EXAMPLE AKIAI44QH8DHBEXAMPLE',
  `ghp_${'x'.repeat(36)} ghp_${'1234567890abcdefghijklmnopqrstuvwxyz'}`,
  'xoxb-your-bot-token-goes-here',
  `https://hooks.slack.com/services/T00000000/B00000000/${'X'.repeat(24)}`,
  '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
])('the sample %s may be committed', async (sample) => {
  expect(await project().findIn(sample)).toEqual([]);
});
