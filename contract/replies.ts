import { z } from 'zod';

// Optional fields also take null, which is how a model in strict-schema mode leaves one out.

export const workerReplySchema = z.object({
  summary: z.string(),
  /** These two are of the whole change, and word its commits. */
  title: z.string().nullish(),
  description: z.string().nullish(),
  blocked: z.string().nullish(),
  disputes: z.array(z.object({ id: z.string(), reason: z.string() })).nullish(),
});
export type WorkerReply = z.infer<typeof workerReplySchema>;

export const severitySchema = z.enum(['blocker', 'note']);

const reportedFindingSchema = z.object({
  id: z.string().nullish(),
  severity: severitySchema,
  message: z.string().trim().min(1),
  file: z.string().nullish(),
  line: z.int().nullish(),
});
export type ReportedFinding = z.infer<typeof reportedFindingSchema>;

export const reviewerReplySchema = z
  .object({
    verdict: z.enum(['approved', 'needs_work', 'blocked']),
    summary: z.string(),
    findings: z.array(reportedFindingSchema).nullish(),
  })
  .superRefine(({ verdict, findings }, context) => {
    const blocks = findings?.some((finding) => finding.severity === 'blocker');
    if (verdict === 'approved' && blocks) context.addIssue('the verdict is "approved", but a finding is a blocker');
    if (verdict === 'needs_work' && !blocks)
      context.addIssue('the verdict is "needs_work", but no finding is a blocker');
  });
export type ReviewerReply = z.infer<typeof reviewerReplySchema>;

export const architectReplySchema = z
  .object({
    spec: z.string().trim().nullish(),
    rootCause: z.string().nullish(),
    startOver: z.boolean().nullish(),
    blocked: z.string().trim().nullish(),
  })
  .refine(({ spec, blocked }) => spec || blocked, { path: ['spec'], message: 'must not be empty' });
export type ArchitectReply = z.infer<typeof architectReplySchema>;

export const replySchemas = {
  worker: workerReplySchema,
  reviewer: reviewerReplySchema,
  architect: architectReplySchema,
} as const;

export const ROLES = ['worker', 'reviewer', 'architect'] as const;
export type Role = (typeof ROLES)[number];
