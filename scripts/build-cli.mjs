import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { licencesOf } from './licences.mjs';

const OUT = 'dist/cli';

/** `worker` and `serve` run for long, on the package's own files. Nothing but plain data passes to them. */
const SERVERS = /^\.\.\/\.\.\/(worker\/run-worker|web\/serve)\.js$/;

/** Few commands load these, and some look for files beside their own. gRPC never asks for its loader. */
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

/**
 * Puts a bundle in place of the compiled command line, with a chunk for each command. Finding and reading its
 * libraries' hundreds of files would be most of a command's time.
 */
export async function buildCli() {
  const { output } = await build({
    input: `${OUT}/main.js`,
    platform: 'node',
    external: LEFT_OUT,
    plugins: [servers, clientMessagesOnly],
    output: { dir: OUT, cleanDir: true, comments: false, keepNames: true },
  });
  writeFileSync(`${OUT}/licences.txt`, licencesOf(output));
  chmodSync(`${OUT}/main.js`, 0o755);
}
