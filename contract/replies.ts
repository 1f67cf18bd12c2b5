import { z } from 'zod';

// Optional fields also take null, which is how a model in strict-schema mode leaves one out.

export const workerReplySchema = z.object({
  summary: z.string(),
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

export const architectReplySchema = z.object({
  spec: z.string().trim().min(1),
  rootCause: z.string().nullish(),
  startOver: z.boolean().nullish(),
});
export type ArchitectReply = z.infer<typeof architectReplySchema>;

export const replySchemas = {
  worker: workerReplySchema,
  reviewer: reviewerReplySchema,
  architect: architectReplySchema,
} as const;

export const ROLES = ['worker', 'reviewer', 'architect'] as const;
export type Role = (typeof ROLES)[number];
