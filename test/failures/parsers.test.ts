import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClaudeStream } from '../../dist/activities/agents/claude-stream.js';
import { CodexStream } from '../../dist/activities/agents/codex-stream.js';
import { AgentError } from '../../dist/activities/agents/errors.js';
import { trailingJson } from '../../dist/activities/agents/json.js';
import { readArchitectReply, readReviewerReply, readWorkerReply } from '../../dist/activities/agents/replies.js';
import { Tail } from '../../dist/host/process/output.js';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 3, numRuns: 1000 });

const awkward = fc.string({ unit: fc.constantFrom(...'{}[]"\\`:, \na\u2028😀'), maxLength: 30 });
const anything = fc.oneof(fc.jsonValue({ maxDepth: 2 }), awkward);
const object = fc.dictionary(awkward, anything).map((value) => JSON.parse(JSON.stringify(value)));
const mostly = (usual) => fc.oneof({ weight: 5, arbitrary: usual }, anything);
const among = (...values) => mostly(fc.constantFrom(...values));
const some = (fields) => fc.record(fields, { requiredKeys: Object.keys(fields).slice(0, 1) });

/** A refusal is an answer. Any other error is a fault. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof AgentError) return undefined;
    throw error;
  }
}

test('a tail is the end of its pieces, in whole characters, and says when it lost any', async () => {
  await check(fc.array(awkward), fc.integer({ min: 1, max: 60 }), (pieces, maxBytes) => {
    const tail = new Tail(maxBytes);
    for (const piece of pieces) tail.add(piece);
    const characters = [...pieces.join('')];
    const lost = Buffer.byteLength(characters.join('')) - maxBytes;
    while (Buffer.byteLength(characters.join('')) > maxBytes) characters.shift();
    expect(tail.toString()).toBe(`${lost > 0 ? `[… ${lost} bytes left out …]\n` : ''}${characters.join('')}`);
  });
});

test('the object that ends an output is found, whatever comes before it', async () => {
  await check(awkward, object, fc.constantFrom(0, 2), fc.boolean(), (noise, value, indent, fenced) => {
    const json = JSON.stringify(value, null, indent);
    expect(trailingJson(`${noise} done.\n${fenced ? `\`\`\`json\n${json}\n\`\`\`` : json}\n`)).toEqual(value);
  });
});

test('an object that is followed by prose, or is part of a reply that was cut short, is not taken', async () => {
  const approval = { verdict: 'approved', summary: '' };
  await check(fc.array(anything), fc.constantFrom(0, 2), (before, indent) => {
    const json = JSON.stringify({ verdict: 'needs_work', one: approval, more: [...before, approval] }, null, indent);
    for (const { index } of json.slice(0, -1).matchAll(/\}/g))
      expect(trailingJson(json.slice(0, index + 1))?.verdict).toBeUndefined();
    expect(trailingJson(`${json} or so`)).toBeUndefined();
  });
});

test('the reply readers take anything, and read an approval only where one was plainly given', async () => {
  const finding = fc.record({ severity: among('blocker', 'note', 'Blocker'), message: mostly(awkward) });
  const reply = fc.record({
    verdict: among('approved', 'needs_work', 'blocked', 'APPROVED', true),
    summary: mostly(awkward),
    findings: mostly(fc.array(mostly(finding), { maxLength: 2 })),
    spec: mostly(awkward),
    disputes: mostly(fc.constant([])),
  });
  let approvals = 0;
  await check(mostly(reply), (given) => {
    expect(readWorkerReply(given).summary).toBeTypeOf('string');
    expect(unlessRefused(() => readArchitectReply(given))?.spec).not.toBe('');
    if (unlessRefused(() => readReviewerReply(given, 1))?.verdict !== 'approved') return;
    approvals++;
    expect(given.verdict).toBe('approved');
    expect((given.findings ?? []).filter(({ severity }) => severity !== 'note')).toEqual([]);
  });
  expect(approvals).toBeGreaterThan(10);
});

const listener = { log() {}, reportUsage() {}, redact: (text) => text };
const said = mostly(fc.constantFrom('{"verdict":"approved"}', 'You’ve hit your usage limit', 'unexpected status 429'));
const STREAMS = {
  claude: {
    Stream: ClaudeStream,
    success: (event) => event?.type === 'result' && event.is_error === false,
    failure: (event) => event?.api_error_status === 429,
    event: fc.record({
      type: among('result', 'assistant', 'user', 'system', 'rate_limit_event'),
      is_error: mostly(fc.boolean()),
      result: said,
      api_error_status: among(null, 429, 500),
      usage: mostly(some({ input_tokens: anything })),
      rate_limit_info: some({ status: among('rejected'), resetsAt: anything }),
      message: some({ content: fc.array(some({ type: among('text', 'tool_use', 'tool_result'), text: said })) }),
    }),
  },
  codex: {
    Stream: CodexStream,
    success: (event) => event?.type === 'turn.completed',
    failure: (event) => event?.type === 'turn.failed',
    event: fc.record({
      type: among('item.started', 'item.completed', 'turn.completed', 'turn.failed', 'error'),
      item: some({ type: among('agent_message', 'command_execution'), text: said, aggregated_output: said }),
      usage: anything,
      error: some({ message: said }),
      message: said,
    }),
  },
};

test.each(Object.keys(STREAMS))('%s: a reply or a rate limit comes only from the event that gives it', async (name) => {
  const { Stream, event, success, failure } = STREAMS[name];
  const seen = new Set();
  await check(
    fc.array(mostly(event), { maxLength: 8 }),
    awkward,
    fc.constantFrom(0, 0, 1, null),
    (events, noise, code) => {
      const stream = new Stream(listener);
      for (const each of events) stream.read(`${noise}\n${JSON.stringify(each)}\n`);
      try {
        if (stream.reply({ code, signal: null, description: 'ended' }) === undefined) return;
      } catch (error) {
        if (!(error instanceof AgentError)) throw error;
        if (error.kind === 'rate_limit') expect(events.some(failure)).toBe(true);
        seen.add(error.kind);
        return;
      }
      seen.add('reply');
      expect([code, events.some(success)]).toEqual([0, true]);
    },
  );
  expect([...seen]).toEqual(expect.arrayContaining(['reply', 'rate_limit', 'transient']));
});

const failed = (message) => ({ type: 'turn.failed', error: { message } });
const retrying = (message) => ({ type: 'error', message: `Reconnecting... 1/5 (${message})` });

test.each([
  ['transient', [failed('We’re currently experiencing high demand, which may cause temporary errors.')]],
  ['transient', [failed('Error running remote compact task: stream disconnected before completion: closed')]],
  ['transient', [retrying('Broken pipe (os error 32)'), failed('Broken pipe (os error 32)')]],
  ['transient', [retrying('exceeded retry limit, last status: 429 Too Many Requests')]],
  ['permanent', [retrying('request timed out'), failed('Your workspace is out of credits. Add credits to continue.')]],
  ['permanent', [retrying('unexpected status 401 Unauthorized'), failed('unexpected status 401 Unauthorized')]],
])('codex: it is %s after %j', (kind, events) => {
  const stream = new CodexStream(listener);
  for (const event of events) stream.read(`${JSON.stringify(event)}\n`);
  expect(() => stream.reply({ code: 1, description: 'ended' })).toThrow(expect.objectContaining({ kind }));
});
