import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/proto-utils';

const HISTORIES = fileURLToPath(new URL('../histories', import.meta.url));

/** A release's histories are copied from here to a folder named for it, and are never recorded again. */
export const UNRELEASED = join(HISTORIES, 'format-2');

/** Applies `change` to every text of a history, those inside its payloads too. */
export function mapTexts(history, change) {
  return JSON.parse(JSON.stringify(history), (key, value) => {
    if (typeof value !== 'string') return value;
    if (key !== 'data') return change(value);
    return Buffer.from(change(Buffer.from(value, 'base64').toString('latin1')), 'latin1').toString('base64');
  });
}

function anonymous(text) {
  return text
    .replaceAll(`${process.pid}@${hostname()}`, 'worker')
    .replaceAll(join(realpathSync(tmpdir()), 'lastword-test-'), 'scratch-');
}

/** The workflow never reads these: stack traces name local files, and the junk only has to have been large. */
const withoutBulk = (key, value) => {
  if (key === 'stackTrace') return undefined;
  return value?.signalName === 'junk' ? { ...value, input: undefined } : value;
};

export function writeHistory(name, events) {
  const history = mapTexts(JSON.parse(historyToJSON({ events }), withoutBulk), anonymous);
  mkdirSync(UNRELEASED, { recursive: true });
  writeFileSync(join(UNRELEASED, `${name}.json.gz`), gzipSync(JSON.stringify(history), { level: 9 }));
}

export function readHistories() {
  return readdirSync(HISTORIES, { recursive: true })
    .filter((name) => name.endsWith('.json.gz'))
    .map((name) => {
      const history = JSON.parse(gunzipSync(readFileSync(join(HISTORIES, name))));
      return { name, history, workflowId: history.events[0].workflowExecutionStartedEventAttributes.workflowId };
    });
}
