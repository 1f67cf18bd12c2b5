import type { Review, TaskEvent, TaskState } from '../contract/index.js';
import { openStore } from '../host/git/store.js';
import { addLessons, lessonsIn, readLessons } from '../project/lessons.js';
import { RunLog } from '../project/run-log.js';
import type { Job } from '../project/settings.js';
import { describeRound, shorten } from '../text/index.js';
import { invoke } from './agents/invoke.js';
import { readArchitectReply } from './agents/replies.js';
import { ReviewHistory } from './prompts/history.js';
import { instructions, joinParts, lessonsSection, quoted, section } from './prompts/parts.js';
import { Checkout } from './workspace/checkout/checkout.js';

const MOST_LESSONS = 5;
/** The word for having none, or a line that only introduces the list. */
const NO_LESSON = /^none\.?$|:$/i;
const REVIEW_BYTES = 300 * 1024;

/** Has the architect turn a task's reviews into lessons, and adds the new ones to `file`. */
export async function learn(job: Job, state: TaskState, events: TaskEvent[], file: string): Promise<string[]> {
  const { settings } = job;
  const history = new ReviewHistory();
  const tell = (review: Review): string => `In ${describeRound(review)}. ${history.review(review)}`;
  const story = events.flatMap((event) => {
    if (event.type === 'review' && (event.verdict === 'needs_work' || event.findings.length > 0)) return tell(event);
    return event.type === 'decision.accepted' && event.comment
      ? `${event.by} (${event.signal}):\n${quoted(event.comment)}`
      : [];
  });
  if (story.length === 0 || !state.commit) return [];

  const { architect } = state.policy;
  const agent = settings.agents.get(architect);
  if (!agent) throw new Error(`The task's architect, "${architect}", is not in the configuration`);
  const prompt = joinParts(
    instructions('learn'),
    lessonsSection(await readLessons(settings.lessonFiles)),
    section('The request', quoted(state.request)),
    section('The reviews, oldest first', shorten(story.join('\n\n'), REVIEW_BYTES)),
    section("The architect's root cause", quoted(state.rootCause)),
  );

  const store = await openStore(settings, job);
  await store.fetch();
  const task = { taskId: state.id, baseBranch: state.baseBranch, base: { commit: state.baseCommit ?? state.commit } };
  const checkout = await Checkout.acquire(store, settings.stateDir, task, 'read');
  const log = new RunLog(job, state.id, `architect ${architect}`, `learn_architect_${architect}`);
  try {
    await checkout.open(state.commit);
    const where = { taskId: state.id, stage: state.stage, phase: 'learn', round: state.round } as const;
    const { reply, error } = await invoke(job, agent, { ...where, role: 'architect', prompt, cwd: checkout.dir }, log);
    if (error) throw new Error(`${architect} could not run: ${job.redact(error.message)}`);
    const lessons = lessonsIn(job.redact(readArchitectReply(reply).spec ?? '')).filter((text) => !NO_LESSON.test(text));
    return await addLessons(file, lessons.slice(0, MOST_LESSONS));
  } finally {
    await log.close();
    await checkout.remove();
  }
}
