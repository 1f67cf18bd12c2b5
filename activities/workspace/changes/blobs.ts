import type { Store } from '../../../host/git/store.js';
import { decodeLoosely } from './text.js';

const BATCH_BYTES = 32 * 1024 * 1024;
const MAX_TEXT_BYTES = 1024 * 1024;

/** The content of each name that stands for a file of at most `maxBytes`, with only so much in memory at a time. */
export async function* readBlobs(
  store: Store,
  wanted: string[],
  maxBytes: number,
): AsyncGenerator<[name: string, content: Buffer]> {
  const names = [...new Set(wanted)].filter((name) => !name.includes('\n'));
  if (names.length === 0) return;
  const answers = await store.git(['cat-file', '--batch-check'], { input: `${names.join('\n')}\n` });

  const batches: { name: string; id: string; size: number }[][] = [];
  let room = 0;
  for (const [index, answer] of answers.split('\n').entries()) {
    const [, id, digits] = /^(\w+) blob (\d+)$/.exec(answer) ?? [];
    const size = Number(digits);
    if (!id || size > maxBytes) continue;
    if (size >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    room -= size;
    batches.at(-1)?.push({ name: names[index] ?? '', id, size });
  }
  for (const batch of batches) {
    const { bytes } = await store.run(['cat-file', '--batch'], { input: batch.map(({ id }) => `${id}\n`).join('') });
    let at = 0;
    for (const { name, size } of batch) {
      const start = bytes.indexOf('\n', at) + 1;
      yield [name, bytes.subarray(start, start + size)];
      at = start + size + 1;
    }
  }
}

/** The same as text, for source and settings files. One of over 1 MB is left out. */
export async function readTexts(store: Store, names: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for await (const [name, content] of readBlobs(store, names, MAX_TEXT_BYTES))
    texts.set(name, decodeLoosely(content).replaceAll('\r\n', '\n'));
  return texts;
}
