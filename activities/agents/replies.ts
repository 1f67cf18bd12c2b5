import { z } from 'zod';
import {
  type ArchitectReply,
  architectReplySchema,
  jsonBytes,
  LIMITS,
  type ReviewerReply,
  reviewerReplySchema,
  sizeRule,
  type WorkerReply,
  workerReplySchema,
} from '../../contract/index.js';
import { describeIssues, fairShare, oneLine, shorten } from '../../text/index.js';
import { AgentError } from './errors.js';

// Where an agent's reply is validated and bounded, before it enters the task's history.

const anyObjectSchema = z.looseObject({}).catch({});

function parse<Schema extends z.ZodType>(schema: Schema, reply: unknown): z.infer<Schema> {
  if (reply === undefined) throw new AgentError('bad_reply', 'the output did not end with a JSON object');
  const parsed = schema.safeParse(reply);
  if (!parsed.success) throw new AgentError('bad_reply', `the reply does not fit: ${describeIssues(parsed.error)}`);
  return parsed.data;
}

/** A worker's files are its real answer, so its work is never thrown away over its reply: what fits is kept. */
export function readWorkerReply(reply: unknown): WorkerReply {
  const { shape } = workerReplySchema;
  const fields = anyObjectSchema.parse(reply);
  const blocked = shape.blocked.safeParse(fields.blocked).data?.trim();
  const disputes = shape.disputes.safeParse(fields.disputes).data?.slice(0, LIMITS.findingsPerStage) ?? [];
  const share = Math.min(
    LIMITS.causeBytes,
    fairShare(
      disputes.map(({ reason }) => reason),
      LIMITS.disputeBytes,
    ),
  );
  const title = shape.title.safeParse(fields.title).data;
  const description = shape.description.safeParse(fields.description).data?.trim();
  return {
    title: title && oneLine(title, LIMITS.titleLength),
    description: description && shorten(description, LIMITS.descriptionBytes),
    summary: shorten(shape.summary.safeParse(fields.summary).data ?? '', LIMITS.summaryBytes),
    blocked: blocked && shorten(blocked, LIMITS.causeBytes),
    disputes: disputes.map(({ id, reason }) => ({ id: id.slice(0, 20), reason: shorten(reason, share) })),
  };
}

/** `reviewers` is how many share the stage's limits. Long text is shortened, and only notes are ever left out. */
export function readReviewerReply(reply: unknown, reviewers: number): ReviewerReply {
  const { verdict, summary, findings: all } = parse(reviewerReplySchema, reply);
  // Problems under a key that nobody reads must not pass as an approval.
  const stray = Object.entries(reply as object).find(
    ([key, value]) => key !== 'findings' && Array.isArray(value) && value.length > 0,
  );
  if (verdict === 'approved' && stray)
    throw new AgentError(
      'bad_reply',
      `the reply has a list under "${oneLine(stray[0])}"; findings go under "findings"`,
    );

  const most = Math.floor(LIMITS.findingsPerStage / reviewers);
  const blockers = all?.filter(({ severity }) => severity === 'blocker') ?? [];
  if (blockers.length > most)
    throw new AgentError('bad_reply', `the reply has ${blockers.length} blockers; group them into at most ${most}`);
  let roomForNotes = most - blockers.length;
  const findings = all?.filter(({ severity }) => severity === 'blocker' || roomForNotes-- > 0) ?? [];
  const share = fairShare(
    findings.map(({ message }) => message),
    LIMITS.findingBytesPerStage / reviewers,
  );
  const leftOut = roomForNotes < 0 ? ` [… ${-roomForNotes} notes left out …]` : '';
  return {
    verdict,
    summary: `${shorten(summary, LIMITS.summaryBytes / reviewers)}${leftOut}`,
    findings: findings.map(({ id, severity, message, file, line }) => ({
      id: id?.slice(0, 20),
      severity,
      message: shorten(message, share),
      file: file ? shorten(file, 200) : undefined,
      line,
    })),
  };
}

export function readArchitectReply(reply: unknown): ArchitectReply {
  const { spec, rootCause, startOver, blocked } = parse(architectReplySchema, reply);
  if (blocked) return { blocked: shorten(blocked, LIMITS.causeBytes) };
  // Shortening a spec could drop a requirement.
  if (jsonBytes(spec) > LIMITS.specBytes) throw new AgentError('bad_reply', `spec: ${sizeRule(LIMITS.specBytes)}`);
  return { spec, startOver, rootCause: rootCause && shorten(rootCause, LIMITS.causeBytes) };
}
