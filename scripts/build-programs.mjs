// Finding and reading hundreds of files would be most of the time that a command, or the embedded server, takes to start.
import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { licencesOf } from './licences.mjs';

/** `worker` and `serve` run for long, on the package's own files. Nothing but plain data passes to them. */
const SERVERS = /^\.\.\/\.\.\/(worker\/run-worker|web\/serve)\.js$/;

/** These are seldom loaded, and some look for files beside their own. gRPC never asks for its loader. */
const LEFT_OUT = ['open', 'tar', 'tinypool', 'undici', 'write-file-atomic', '@grpc/proto-loader'];

const servers = { name: 'servers', resolveId: (id) => (SERVERS.test(id) ? { id: id.slice(3), external: true } : null) };

/** Temporal's client builds every message type as it loads. A third of them are of workers, and of Cloud's own API. */
const clientMessagesOnly = {
  name: 'client messages only',
  transform(code, id) {
    if (!id.endsWith('@temporalio/proto/protos/json-module.js')) return null;
    const [, before, json, after] = /^(.*\.addJSON\()(\{.*\})(\);.*)$/s.exec(code);
    const { coresdk: _, ...messages } = JSON.parse(json);
    delete messages.temporal.nested.api.nested.cloud;
    return `${before}JSON.parse(${JSON.stringify(JSON.stringify(messages))})${after}`;
  },
};

async function bundle(dir, options) {
  const { output } = await build({
    platform: 'node',
    ...options,
    output: { dir, cleanDir: true, comments: false, keepNames: true },
  });
  writeFileSync(`${dir}/licences.txt`, licencesOf(output));
}

/** In place of the compiled command line, with a chunk for each command. */
export async function buildCli() {
  await bundle('dist/cli', { input: 'dist/cli/main.js', external: LEFT_OUT, plugins: [servers, clientMessagesOnly] });
  chmodSync('dist/cli/main.js', 0o755);
}

/**
 * The embedded server's two processes. Temporal's worker has native code, and must share its other packages with them.
 * What a worker loads late is left out too, since an upgrade may have removed its chunks by then.
 */
export function buildBackground() {
  return bundle('dist/background', {
    input: ['dist/worker/embedded/daemon.js', 'dist/worker/embedded/background-worker.js'],
    external: [...LEFT_OUT, /^@(temporalio|grpc)\//, '@sindresorhus/slugify', 'smol-toml'],
  });
}
