import { defaultPayloadConverter } from '@temporalio/common';
import { expect, inject, test } from 'vitest';
import { blocker, changesFiles, needsWork } from '../support/agents.ts';
import { held, world } from '../support/world.ts';

const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' };
const textOf = (html) => html.replace(/<[^>]*>/g, '').replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);

/** The HTML that Temporal UI's own renderer makes of it. */
async function rendered(markdown) {
  const response = await fetch(`${inject('temporal').uiUrl}/render?${new URLSearchParams({ content: markdown })}`);
  return /<main>(.*)<\/main>/s.exec(await response.text())[1];
}

const HOSTILE = [
  '# Big, **bold** [link](http://example.com) ![image](http://example.com/i.png) <b>tag</b> &amp; `code`?',
  'http://example.com a@example.com --flag=1/2 (c) ~~gone~~ $x$ 50%; \\',
  ...['```', '| a | b |', '|---|---|', '===', ': definition', '1. one', '> quote', '- item'],
].join('\n');

test('the details of a hold show hostile text as written, and their JSON approves the task', async () => {
  const findings = [blocker(HOSTILE), ...Array.from({ length: 14 }, (_, index) => blocker(`Problem ${index}.`))];
  const { start, temporal } = await world({
    config: { policy: { maxReviewRounds: 2 } },
    agents: { critic: () => needsWork(...findings) },
  });
  const task = await start({ request: 'Fix **all**, <b>now</b>', responsibleUserId: 'a_`b`*c*@example.com' });
  await held(task);
  const handle = temporal.workflow.getHandle(task.id);
  const html = await rendered((await handle.query('__temporal_workflow_metadata')).currentDetails);

  expect(new Set(html.match(/(?<=<)\w+/g))).toEqual(new Set(['h3', 'p', 'strong', 'code']));
  for (const text of [HOSTILE, '0 initial → ▶ 1 standard → 2 standard', 'and 5 more'])
    expect(textOf(html)).toContain(text);
  const summary = await (await handle.describe()).staticSummary();
  expect(textOf(await rendered(summary)).trim()).toBe('Fix **all**, <b>now</b>');

  const codes = html.match(/<code>.*?<\/code>/g).map(textOf);
  await handle.signal('approve', JSON.parse(codes[codes.indexOf('approve') + 1]));
  expect((await task.result()).status).toBe('approved');
});

test('every activity and timer has a summary, and a running agent says what it is doing', async () => {
  let task;
  const coder = async (run) => {
    run.log('Reading orders.mjs\n');
    while (!(await task?.progress())?.some(({ doing }) => doing === 'Reading orders.mjs'))
      await new Promise((resolve) => setTimeout(resolve, 100));
    return changesFiles(run);
  };
  const stages = [
    { name: 'code-review', reviewers: ['critic'] },
    { name: 'sign-off', approvers: ['lead'] },
  ];
  const { start, temporal } = await world({ config: { checks: ['true'], policy: { stages } }, agents: { coder } });
  task = await start();
  await held(task);
  await task.approve({ by: 'lead', hold: 1 });
  await task.result();

  const summaries = (await temporal.workflow.getHandle(task.id).fetchHistory()).events
    .filter((event) => event.activityTaskScheduledEventAttributes || event.timerStartedEventAttributes)
    .map(({ userMetadata }) => defaultPayloadConverter.fromPayload(userMetadata.summary));
  expect(summaries).toEqual(
    expect.arrayContaining([
      'round 0, first attempt, coder',
      'round 0, first attempt, checks',
      'round 0, code-review, critic',
      expect.stringContaining('hold 1 waits'),
    ]),
  );
});
