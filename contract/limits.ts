const KB = 1024;

/**
 * Every bound on what enters a task. Sizes are bytes of JSON, which is what Temporal stores. Together they
 * keep a task, with everything at its limit, inside Temporal's 2 MB payload.
 */
export const LIMITS = {
  requestBytes: 200 * KB,
  specBytes: 200 * KB,
  metadataBytes: 32 * KB,
  metadataDepth: 32,
  commentBytes: 32 * KB,
  stages: 10,
  reviewersPerStage: 8,
  peoplePerList: 25,
  /** A stage's reviewers share these two. */
  findingsPerStage: 400,
  findingBytesPerStage: 96 * KB,
  instructionBytes: 4 * KB,
  pathsPerStage: 20,
  summaryBytes: 32 * KB,
  titleLength: 72,
  descriptionBytes: 8 * KB,
  disputeBytes: 32 * KB,
  checks: 20,
  /** All of `setup`, `format`, `checks`, `copy`, `cache` and `sandbox` together. */
  recipeBytes: 32 * KB,
  /** New files in one commit. */
  newFiles: 5000,
  /** The failed checks of a round share this. */
  checkOutputBytes: 32 * KB,
  causeBytes: 4 * KB,
  listedPaths: 50,
  /** What a task keeps of its past. Beyond these the oldest entries are shortened. */
  keptCommentBytes: 200 * KB,
  keptReviewBytes: 200 * KB,
  keptSummaryBytes: 12 * KB,
  keptFollowUpBytes: 96 * KB,
  keptCommits: 500,
  keptRounds: 30,
  keptReceipts: 200,
  /** Between two human decisions. */
  mergeRounds: 3,
  /** A refusal is not notified while this many notifications wait to be sent. */
  queuedRefusals: 10,
  eventPageBytes: 128 * KB,
} as const;
