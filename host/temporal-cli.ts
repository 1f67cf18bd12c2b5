import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import which from 'which';
import { fetchInto, fromArchive, fromCondaForge, hasConda } from './fetch-program.js';
import { outputOf } from './process/capture.js';
import { userDirs } from './user-dirs.js';

const VERSION = '1.7.0';
/** The server in that version. */
export const PINNED_SERVER = '1.31';
const CACHED = join(userDirs.cache, `temporal-${VERSION}`);

const CHECKSUMS: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};

/** The Temporal CLIs that this machine has and that may be used, the one on PATH first. */
export function findTemporalClis(): string[] {
  const named = process.env.TEMPORAL_CLI_PATH;
  const found = which.sync(named || 'temporal', { nothrow: true });
  if (named && !found) throw new Error(`TEMPORAL_CLI_PATH: ${named} is not an executable file`);
  return [...(found ? [resolve(found)] : []), ...(!named && existsSync(CACHED) ? [CACHED] : [])];
}

/** Its server's major and minor version, which the database's tables go by. Some builds do not know their own version. */
export async function serverVersionOf(cli: string): Promise<string> {
  if (cli === CACHED) return PINNED_SERVER;
  const said = await outputOf([cli, '--version'], { cwd: '/', timeoutMs: 60_000 });
  const version = /\bserver (\d+\.\d+)/i.exec(said)?.[1];
  if (!version) throw new Error(`${cli} is not the Temporal CLI: its --version names no server`);
  return version;
}

export async function findTemporalCliWith(server: string): Promise<string | undefined> {
  for (const cli of findTemporalClis().reverse()) if ((await serverVersionOf(cli)) === server) return cli;
  return undefined;
}

/** The one that the user named, else the pinned version, else whichever is on PATH. */
export async function ensureTemporalCli(say: (message: string) => void): Promise<string> {
  const [first] = findTemporalClis();
  if (first && process.env.TEMPORAL_CLI_PATH) return first;
  return (
    (await findTemporalCliWith(PINNED_SERVER)) ??
    (await fetchTemporalCli(say).catch((error: unknown) => first ?? Promise.reject(error)))
  );
}

async function fetchTemporalCli(say: (message: string) => void): Promise<string> {
  const viaConda = hasConda();
  const source = viaConda ? 'conda-forge' : "Temporal's releases on GitHub";
  say(`Fetching the Temporal CLI ${VERSION} from ${source}, once, into ${userDirs.cache}`);
  try {
    await fetchInto(CACHED, async (scratch) =>
      viaConda
        ? join(await fromCondaForge(`temporalio-cli=${VERSION}`, scratch), 'bin/temporal')
        : fromRelease(scratch),
    );
    return CACHED;
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    throw new Error(
      `Could not fetch the Temporal CLI (${String(cause).trim()}). Install it yourself, and put it on PATH or in TEMPORAL_CLI_PATH.`,
    );
  }
}

function fromRelease(scratch: string): Promise<string> {
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const sha256 = CHECKSUMS[platform];
  if (!sha256) throw new Error(`there is no release for ${platform}`);
  const url = `https://github.com/temporalio/cli/releases/download/v${VERSION}/temporal_cli_${VERSION}_${platform}.tar.gz`;
  return fromArchive({ url, sha256, file: 'temporal' }, scratch);
}
