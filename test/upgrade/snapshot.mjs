// What the recording and the test both do with the snapshot, so that 0.1 and today's code are asked
// the same questions.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const ARCHIVE = fileURLToPath(new URL('format-1/snapshot.tar.gz', import.meta.url));
export const ORACLE = fileURLToPath(new URL('format-1/oracle.json.gz', import.meta.url));

/** Where 0.1 keeps a repository `root/shop` and its state. It must not follow today's code. */
export function placesIn(root) {
  const repo = join(root, 'shop');
  const hash = createHash('sha256').update(join(repo, 'lastword.yaml')).digest('hex');
  const stateRoot = join(root, 'state');
  return { repo, stateRoot, stateDir: join(stateRoot, `shop-${hash.slice(0, 10)}`) };
}

export const RECORDED_IN = '/srv';

/** Leaves in `root` what 0.1 would have left, had it run there. */
export function unpack(root) {
  const [then, now] = [placesIn(RECORDED_IN), placesIn(root)];
  mkdirSync(root, { recursive: true });
  // With their recorded times (no -m), logs and checkouts would be tidied away as too old.
  execFileSync('tar', ['-xzmf', ARCHIVE, '--no-same-owner', '-C', root]);
  renameSync(then.stateDir.replace(RECORDED_IN, root), now.stateDir);
  for (const name of readdirSync(now.stateDir, { recursive: true })) {
    if (!/\/(notes\.jsonl|alternates)$/.test(name)) continue;
    const path = join(now.stateDir, name);
    const text = readFileSync(path, 'utf8');
    writeFileSync(path, text.replaceAll(then.stateDir, now.stateDir).replaceAll(then.repo, now.repo));
  }
  return now;
}

/** A webhook that keeps what it accepts. */
export async function startWebhook(accepts = () => true) {
  const delivered = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (accepts(body)) delivered.push(body);
    response.writeHead(accepts(body) ? 204 : 503).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/hook`, delivered, server };
}

export async function eventsOf(task) {
  const events = [];
  for await (const event of task.events({ follow: false })) events.push(event);
  return events;
}

export async function untilHold(task, number) {
  for await (const event of task.events()) {
    if (event.type === 'hold.opened' && event.hold.number === number) return;
  }
  throw new Error(`${task.id} ended before hold ${number}: ${(await task.state()).outcome}`);
}

/** Sends each decision once its hold is open, and returns the receipts. */
export async function decideInTurn(task, decisions) {
  const receipts = [];
  for (const { signal, ...fields } of decisions) {
    await untilHold(task, fields.hold);
    receipts.push(await task.decide(signal, fields));
  }
  return receipts;
}

/** The text of each file at the tip of a task's branch, or null if it has none. */
export function filesOn(repo, branch) {
  const git = (...args) => execFileSync('git', args, { cwd: repo, encoding: 'utf8' });
  if (!git('branch', '--list', branch)) return null;
  const names = git('ls-tree', '-r', '--name-only', branch).trim().split('\n');
  return Object.fromEntries(names.map((name) => [name, git('show', `${branch}:${name}`)]));
}
