import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pRetry from 'p-retry';
import { freePort } from './ports.ts';
import { TOOLS } from './tools.ts';

const BIN = join(TOOLS, 'gitea/bin');
const NOBODY = 65534;
const PASSWORD = 'a-password-for-tests';

const settings = (dir, port) => `WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[log]
LEVEL = Error
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
`;

/** Calls a JSON API. Any answer but a success throws, with `status`. */
export function apiAt(root, authorization) {
  return async (method, path, body) => {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${root}${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (response.ok) return text ? JSON.parse(text) : null;
    throw Object.assign(new Error(`${method} ${path}: ${response.status} ${text}`), { status: response.status });
  };
}

/** A real Gitea on loopback. It takes a few seconds to start, so share one among a file's tests, and `stop` it. */
export async function startGitea() {
  const program = join(BIN, 'gitea');
  if (!existsSync(program)) throw new Error('Gitea is not installed. Run test/install-tools.sh first');
  const dir = mkdtempSync(join(tmpdir(), 'lastword-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(dir, 'app.ini');
  writeFileSync(config, settings(dir, port));
  // Gitea refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: dir, env: { HOME: dir, PATH: `${BIN}:/usr/bin:/bin` } };
  const gitea = (...args) => promisify(execFile)(program, ['-c', config, ...args], options);

  await gitea('migrate');
  const { stdout } = await gitea(
    ...['admin', 'user', 'create', '--admin', '--username', 'acme', '--password', PASSWORD],
    ...['--email', 'acme@example.com', '--must-change-password=false', '--access-token'],
  );
  const server = spawn(program, ['-c', config, 'web'], { ...options, stdio: 'ignore' });
  const ended = once(server, 'exit');
  const stop = async () => {
    server.kill('SIGKILL');
    await ended;
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  };
  const account = (login, token) => ({
    login,
    email: `${login}@example.com`,
    password: PASSWORD,
    token,
    api: apiAt(`${url}/api/v1`, `token ${token}`),
  });
  const admin = account('acme', stdout.match(/\b[0-9a-f]{40}\b/)[0]);
  await pRetry(() => admin.api('GET', '/version'), { retries: 600, factor: 1, minTimeout: 100 }).catch(
    async (error) => {
      await stop();
      throw error;
    },
  );

  return {
    url,
    /** The site's administrator, who also owns the repositories. */
    admin,
    stop,

    /** Returns `{ login, email, password, token, api }`. The e-mail address is `LOGIN@example.com`. */
    async addUser(login, scopes = ['write:repository', 'write:issue', 'read:user']) {
      const created = { username: login, email: `${login}@example.com`, password: PASSWORD };
      await admin.api('POST', '/admin/users', { ...created, must_change_password: false });
      const asUser = apiAt(`${url}/api/v1`, `Basic ${btoa(`${login}:${PASSWORD}`)}`);
      const { sha1 } = await asUser('POST', `/users/${login}/tokens`, { name: 'tests', scopes });
      return account(login, sha1);
    },

    /** An empty public repository. `rights` maps a login to `read`, `write` or `admin`. */
    async addRepository(name, rights = {}) {
      const repo = `${admin.login}/${name}`;
      await admin.api('POST', '/user/repos', { name, default_branch: 'main' });
      for (const [login, permission] of Object.entries(rights))
        await admin.api('PUT', `/repos/${repo}/collaborators/${login}`, { permission });
      return { repo, cloneUrl: `${url}/${repo}.git` };
    },
  };
}
