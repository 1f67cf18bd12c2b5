// Generated from commit 16cdb39 by scripts/freeze-format-1.mjs. Never edit it: open tasks replay through it.
import { ActivityCancellationType, ActivityFailure, ApplicationFailure, CancellationScope, ParentClosePolicy, condition, continueAsNew, defineSignal, isCancellation, patched, proxyActivities, rootCause, setCurrentDetails, setDefaultSignalHandler, setHandler, sleep, startChild, upsertMemo, upsertSearchAttributes, workflowInfo } from "@temporalio/workflow";
import { z } from "zod-of-format-1";
import { WorkflowExecutionAlreadyStartedError, defineSearchAttributeKey, msToNumber } from "@temporalio/common";
// workflows/contract/text.ts
/** The size of a value as Temporal stores it. */
function jsonBytes(value) {
	return new TextEncoder().encode(JSON.stringify(value)).length;
}
/** Cuts the middle out of a text that is too long, and says so where it was cut. */
function shorten(text, maxBytes) {
	let result = text;
	let kept = text.length;
	for (let bytes = jsonBytes(text); bytes > maxBytes && kept > 0; bytes = jsonBytes(result)) {
		kept = Math.min(kept - 1, Math.floor(kept * maxBytes / bytes));
		const head = text.slice(0, Math.ceil(kept / 2)).replace(/[\ud800-\udbff]$/, "");
		const tail = text.slice(text.length - Math.floor(kept / 2)).replace(/^[\udc00-\udfff]/, "");
		result = `${head} [… ${text.length - head.length - tail.length} characters left out …] ${tail}`;
	}
	return result;
}
/** Spells out the characters that could drive a terminal or reorder what a person reads. */
function printable(text) {
	return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
/** The start of a text on one line, for titles and tables. */
function oneLine(text, maxLength = 80) {
	const characters = [...printable(text.trimStart().slice(0, maxLength * 4).replace(/\s+/g, " ").trim())];
	return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : characters.join("");
}
function plural(count, noun) {
	return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
function shortCommit(commit) {
	return commit.slice(0, 10);
}
/** Temporal UI knows fewer escapes than CommonMark. Entities keep "===" from making a heading, and "1/2" a fraction. */
function escapeMarkdown(text) {
	return printable(text).replace(/[\\`*_{}[\]()#+\-.!:|&<>~^$]/g, "\\$&").replace(/=(?<=^ *=)|(?<=\d)\//gm, (character) => `&#${character.charCodeAt(0)};`);
}
/** Keeps a list within `maxBytes`: the oldest entries are condensed first, and dropped last. The newest stays whole. */
function keepWithin(items, maxBytes, condense) {
	const kept = [...items];
	let excess = jsonBytes(kept) - maxBytes;
	for (const [index, item] of items.slice(0, -1).entries()) {
		if (excess <= 0) break;
		kept[index] = condense(item);
		excess -= jsonBytes(item) - jsonBytes(kept[index]);
	}
	while (excess > 0 && kept.length > 1) excess -= jsonBytes(kept.shift()) + 1;
	return kept;
}
// workflows/contract/fields.ts
/** The id also names a branch and a folder, so it keeps to what is safe in both. */
const taskIdSchema = z.string().regex(/^(?!.*\.\.)(?!.*\.(lock)?$)[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/, "must be 1 to 100 letters, digits, \"-\", \"_\" or \".\", start with a letter or digit, and make a valid git branch name");
const lineSchema = z.string().trim().min(1, "must not be empty").regex(new RegExp(`^[^\\x00-\\x1f\\x7f-\\x9f]*$`), "must not hold control characters");
const userIdSchema = lineSchema.max(254);
function sameUser(a, b) {
	return foldUser(a) === foldUser(b);
}
function foldUser(id) {
	return id.trim().normalize("NFC").toLowerCase();
}
const agentNameSchema = z.string().trim().toLowerCase().regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "must be the name of an agent: up to 64 letters, digits, \"-\", \"_\" or \".\"");
const revisionSchema = lineSchema.max(255).regex(/^[^-\s]\S*$/, "must be a branch, tag or commit");
const DURATION_RULE = "must be a duration with a unit, such as 90s, 30m, 24h or 7d";
const YEAR_MS = 316224e5;
const durationSchema = z.string(DURATION_RULE).trim().toLowerCase().regex(/^\d{1,9}(\.\d{1,9})? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$/, {
	message: DURATION_RULE,
	abort: true
}).refine((text) => durationMs(text) >= 1 && durationMs(text) <= YEAR_MS, "must be between 1ms and a year");
function durationMs(duration) {
	return Math.round(msToNumber(duration));
}
function sizeRule(maxBytes) {
	return `must be at most ${maxBytes / 1024} KB`;
}
function textSchema(maxBytes) {
	return z.string().max(maxBytes, {
		message: sizeRule(maxBytes),
		abort: true
	}).trim().refine((text) => jsonBytes(text) <= maxBytes, sizeRule(maxBytes));
}
/** One of `values`, in any letter case. */
function wordSchema(values) {
	const fold = (value) => typeof value === "string" ? value.trim().toLowerCase() : value;
	return z.preprocess(fold, z.enum(values));
}
/** Names each bad field and the rule that it broke. */
function describeIssues(error) {
	return error.issues.slice(0, 5).map((issue) => {
		const at = (...path) => oneLine(z.core.toDotPath([...issue.path, ...path]));
		if (issue.code === "unrecognized_keys") return `${issue.keys.slice(0, 5).map((key) => at(key)).join(", ")}: unknown key`;
		const message = issue.code === "invalid_key" ? issue.issues[0]?.message : issue.message;
		return issue.path.length > 0 ? `${at()}: ${message}` : message;
	}).join("; ");
}
// workflows/contract/limits.ts
const KB = 1024;
/**
* Every bound on what enters a task. Sizes are bytes of JSON, which is what Temporal stores. Together they
* keep a task, with everything at its limit, inside Temporal's 2 MB payload.
*/
const LIMITS = {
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
	summaryBytes: 32 * KB,
	disputeBytes: 32 * KB,
	checks: 20,
	/** The failed checks of a round share this. */
	checkOutputBytes: 32 * KB,
	causeBytes: 4 * KB,
	listedPaths: 50,
	/** What a task keeps of its past. Beyond these the oldest entries are shortened. */
	keptCommentBytes: 200 * KB,
	keptReviewBytes: 300 * KB,
	keptFollowUpBytes: 96 * KB,
	keptCommits: 500,
	keptReceipts: 200,
	/** A refusal is not notified while this many notifications wait to be sent. */
	queuedRefusals: 10,
	eventPageBytes: 128 * KB
};
// workflows/contract/policy.ts
const STRATEGIES = [
	"escalate",
	"standard",
	"handoff"
];
const PHASES = [
	"initial",
	"standard",
	"deep",
	"respec"
];
const NOBODY = "must name at least one";
const distinct = (names) => new Set(names.map((name) => name.toLowerCase())).size === names.length;
const stageSchema = z.strictObject({
	name: lineSchema.max(64),
	/** Agents that review side by side. The stage passes when all approve. */
	reviewers: z.array(agentNameSchema).min(1, NOBODY).max(LIMITS.reviewersPerStage).refine(distinct, "names an agent twice").optional(),
	/** People, of whom any one may pass the stage. */
	approvers: z.array(userIdSchema).min(1, NOBODY).max(LIMITS.peoplePerList).optional()
}).refine((stage) => !stage.reviewers !== !stage.approvers, "needs either reviewers or approvers, and not both");
const budgetSchema = z.strictObject({
	usd: z.number().positive().optional(),
	minutes: z.number().positive().optional()
});
const policySchema = z.strictObject({
	/** Default: `claude`. */
	worker: agentNameSchema,
	/** Runs the `deep` and `respec` phases. Default: the worker. */
	deepWorker: agentNameSchema,
	/** Default: the first reviewer. */
	architect: agentNameSchema,
	/** Default: one stage, reviewed by the worker's agent. */
	stages: z.array(stageSchema).min(1, NOBODY).max(LIMITS.stages).refine((stages) => distinct(stages.map((stage) => stage.name)), "two stages have the same name").refine((stages) => stages.every((stage, index) => !(stage.reviewers && stages[index - 1]?.approvers)), "human stages must come last"),
	/** Default: `escalate`. */
	strategy: wordSchema(STRATEGIES),
	/** Default: 5. */
	maxFixRounds: z.int().min(0).max(50),
	/** The cap on consecutive rejections. Default: null, which is 3 for `handoff` and otherwise the ladder's end. */
	maxReviewRounds: z.int().min(1).max(50).nullable(),
	/** Default: true. */
	respec: z.boolean(),
	/** What may be spent between two human decisions. Default: no limit. */
	budget: budgetSchema,
	/** Default: `24h`. */
	remindEvery: durationSchema,
	/** People who may reassign any hold. Default: none. */
	admins: z.array(userIdSchema).max(LIMITS.peoplePerList)
});
const policyOverridesSchema = policySchema.partial();
/** A task's overrides, on the configuration's, on the defaults. */
function resolvePolicy(configured = {}, overrides = {}) {
	const given = (key) => overrides[key] === void 0 ? configured[key] : overrides[key];
	const worker = given("worker") ?? "claude";
	const stages = given("stages") ?? [{
		name: "review",
		reviewers: [worker]
	}];
	return {
		worker,
		deepWorker: given("deepWorker") ?? worker,
		architect: given("architect") ?? stages[0]?.reviewers?.[0] ?? worker,
		stages,
		strategy: given("strategy") ?? "escalate",
		maxFixRounds: given("maxFixRounds") ?? 5,
		maxReviewRounds: given("maxReviewRounds") ?? null,
		respec: given("respec") ?? true,
		budget: given("budget") ?? {},
		remindEvery: given("remindEvery") ?? "24h",
		admins: given("admins") ?? []
	};
}
// workflows/contract/input.ts
const requestSchema = textSchema(LIMITS.requestBytes).min(1, "must not be empty");
/** Depth is looked at first: a cycle or a deep nest would overflow the stack of whatever measured it. */
function isShallowJson(value, depth) {
	if (typeof value !== "object" || value === null) return typeof value !== "bigint";
	return depth > 0 && Object.values(value).every((field) => isShallowJson(field, depth - 1));
}
const metadataSchema = z.record(z.string(), z.unknown()).refine((value) => isShallowJson(value, LIMITS.metadataDepth), {
	message: `must be JSON, nested at most ${LIMITS.metadataDepth} deep`,
	abort: true
}).refine((value) => jsonBytes(value) <= LIMITS.metadataBytes, sizeRule(LIMITS.metadataBytes));
const taskInputSchema = z.strictObject({
	/** What is wanted. Only a person's `rescope` changes it. */
	request: requestSchema,
	/** How to build it. Default: the request alone. */
	spec: textSchema(LIMITS.specBytes).optional(),
	/** Have the architect write the spec first. Default: false. */
	plan: z.boolean().optional(),
	/** Default: the branch that the repository has checked out, as committed. */
	base: revisionSchema.optional(),
	/** Existing work to check and review, instead of a first run of the worker. */
	branch: revisionSchema.optional(),
	/** Default: the policy in the worker's configuration. */
	policy: policyOverridesSchema.optional(),
	/** Who holds go to. Default: the creator. With neither, the task never waits, except on a human stage. */
	responsibleUserId: userIdSchema.optional(),
	createdByUserId: userIdSchema.optional(),
	/** Comes back in the state and in every notification. */
	metadata: metadataSchema.optional()
});
const workflowStartSchema = z.object({
	id: taskIdSchema,
	input: taskInputSchema
});
function branchOf(taskId) {
	return `lastword/${taskId}`;
}
z.object({
	summary: z.string(),
	blocked: z.string().nullish(),
	disputes: z.array(z.object({
		id: z.string(),
		reason: z.string()
	})).nullish()
});
const severitySchema = z.enum(["blocker", "note"]);
const reportedFindingSchema = z.object({
	id: z.string().nullish(),
	severity: severitySchema,
	message: z.string().trim().min(1),
	file: z.string().nullish(),
	line: z.int().nullish()
});
z.object({
	verdict: z.enum([
		"approved",
		"needs_work",
		"blocked"
	]),
	summary: z.string(),
	findings: z.array(reportedFindingSchema).nullish()
}).superRefine(({ verdict, findings }, context) => {
	const blocks = findings?.some((finding) => finding.severity === "blocker");
	if (verdict === "approved" && blocks) context.addIssue("the verdict is \"approved\", but a finding is a blocker");
	if (verdict === "needs_work" && !blocks) context.addIssue("the verdict is \"needs_work\", but no finding is a blocker");
});
z.object({
	spec: z.string().trim().min(1),
	rootCause: z.string().nullish(),
	startOver: z.boolean().nullish()
});
const ROLES = [
	"worker",
	"reviewer",
	"architect"
];
// workflows/contract/state.ts
const END_STATUSES = [
	"approved",
	"rejected",
	"needs_work",
	"merged",
	"closed",
	"failed"
];
const STATUSES = [
	"running",
	"waiting",
	...END_STATUSES
];
function isResumable(reason) {
	return reason === "blocked" || reason === "budget" || reason === "agent_failed";
}
const holdSchema = z.object({
	number: z.int(),
	reason: z.enum([
		"cap",
		"exhausted",
		"dispute",
		"blocked",
		"budget",
		"agent_failed",
		"approval"
	]),
	/** Why the task stopped, in words. */
	detail: z.string(),
	assignees: z.array(z.string()),
	commit: z.string(),
	since: z.iso.datetime()
});
const remarkSchema = z.object({
	id: z.string(),
	severity: severitySchema,
	message: z.string(),
	file: z.string().optional(),
	line: z.int().optional()
});
const findingSchema = remarkSchema.extend({
	reviewer: z.string(),
	raisedInRound: z.int(),
	/** Its stage had already reviewed the work once without raising it. */
	late: z.boolean(),
	/** How many rejections it has been open through. */
	roundsStood: z.int(),
	dispute: z.object({
		reason: z.string(),
		upheld: z.boolean()
	}).optional()
});
const reviewSchema = z.object({
	source: z.enum([
		"reviewers",
		"checks",
		"protect",
		"stall"
	]),
	verdict: z.enum(["approved", "needs_work"]),
	stage: z.string(),
	phase: z.enum(PHASES),
	round: z.int(),
	commit: z.string(),
	summary: z.string(),
	findings: z.array(remarkSchema)
});
/** A null is a figure that the agent did not report. */
const runUsageSchema = z.object({
	ms: z.number(),
	inputTokens: z.number().nullable(),
	outputTokens: z.number().nullable(),
	usd: z.number().nullable()
});
/** Sums over every try, failed ones included. `usd` leaves out the `unpricedRuns`. */
const usageSchema = runUsageSchema.extend({
	runs: z.int(),
	unpricedRuns: z.int()
});
const checkReportSchema = z.object({
	commit: z.string(),
	passed: z.boolean(),
	results: z.array(z.object({
		run: z.string(),
		passed: z.boolean(),
		failsOnBase: z.boolean(),
		ms: z.number()
	}))
});
const passSchema = z.object({
	stage: z.string(),
	kind: z.enum(["agents", "person"]),
	by: z.array(z.string()),
	commit: z.string()
});
const changeSizeSchema = z.object({
	files: z.int(),
	insertions: z.int(),
	deletions: z.int()
});
z.object({
	id: z.string(),
	status: z.enum(STATUSES),
	/** Why the task ended, in words. */
	outcome: z.string().nullable(),
	request: z.string(),
	spec: z.string().nullable(),
	policy: policySchema,
	responsibleUserId: z.string().nullable(),
	createdByUserId: z.string().nullable(),
	metadata: metadataSchema,
	stage: z.string(),
	phase: z.enum(PHASES),
	round: z.int(),
	changesRequestedCount: z.int(),
	maxAgentRuns: z.int(),
	branch: z.string(),
	/** This and `baseCommit` are null until a worker has found the base. */
	commit: z.string().nullable(),
	baseCommit: z.string().nullable(),
	baseBranch: z.string().nullable(),
	change: changeSizeSchema,
	/** The protected paths that `commit` changes, and the tests of the base that it deletes or changes. */
	protectedPaths: z.array(z.string()),
	touchedTests: z.array(z.string()),
	/** The files came back as they were after a person asked for changes. */
	unchangedSinceRequest: z.boolean(),
	hold: holdSchema.nullable(),
	/** The open blockers. */
	findings: z.array(findingSchema),
	/** Notes, and blockers that a person approved the work in spite of. */
	followUps: z.array(remarkSchema),
	latestReview: reviewSchema.nullable(),
	workerSummary: z.string().nullable(),
	rootCause: z.string().nullable(),
	/** How the checks stand at `commit`. `none`: the configuration has no checks. */
	checks: z.object({
		status: z.enum([
			"none",
			"not_run",
			"passed",
			"failed"
		]),
		results: checkReportSchema.shape.results
	}),
	passes: z.array(passSchema),
	usage: usageSchema,
	startedAt: z.iso.datetime(),
	endedAt: z.iso.datetime().nullable(),
	/** Time spent in holds that have been decided. */
	waitedMs: z.number(),
	/** The `seq` of the latest event. */
	seq: z.int()
});
// workflows/contract/wording.ts
const PHASE_NAMES = {
	initial: "first attempt",
	standard: "standard fix",
	deep: "deep fix",
	respec: "rewritten spec"
};
/** The command line's word for a decision. */
function commandOf(signal) {
	return signal === "requestChanges" ? "request-changes" : signal;
}
function describeRound({ round, phase }) {
	return `round ${round}, ${PHASE_NAMES[phase]}`;
}
function describeDuration(ms) {
	const seconds = Math.round(ms / 1e3);
	if (ms < 1e4) return `${(ms / 1e3).toFixed(1)}s`;
	if (seconds < 60) return `${seconds}s`;
	if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
	const hours = Math.floor(seconds / 3600);
	return hours < 48 ? `${hours}h ${Math.floor(seconds / 60) % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}
function describeRunUsage({ ms, inputTokens, outputTokens, usd }) {
	const tokens = inputTokens === null ? [] : [`${inputTokens} tokens in, ${outputTokens ?? 0} out`];
	return [
		describeDuration(ms),
		...tokens,
		...usd === null ? [] : [`$${usd.toFixed(2)}`]
	].join(", ");
}
function describeUsage(usage) {
	const unknown = usage.unpricedRuns > 0 ? `; the cost of ${plural(usage.unpricedRuns, "run")} is unknown` : "";
	return `${plural(usage.runs, "agent run")}, ${describeRunUsage(usage)}${unknown}`;
}
function describeChange({ files, insertions, deletions }) {
	return files === 0 ? "no difference from the base" : `${plural(files, "file")}, +${insertions} -${deletions}`;
}
function describeRemark({ id, file, line, message }) {
	return `${id}${file ? ` (${oneLine(file, 200)}${line ? `:${line}` : ""})` : ""}: ${message}`;
}
function describeStanding({ reviewer, raisedInRound, late, roundsStood }) {
	return `${late ? `first raised late, in round ${raisedInRound}, by ${reviewer}` : `raised by ${reviewer}`}; has stood for ${plural(roundsStood, "round")}`;
}
function describeDispute({ dispute }) {
	return dispute ? `\nThe worker ${dispute.upheld ? "disputed it, and the reviewer upheld it" : "disputes it"}: ${dispute.reason}` : "";
}
function describeOpenFinding(finding) {
	return `${describeRemark(finding)}\n(${describeStanding(finding)})${describeDispute(finding)}`;
}
function describeCheck({ run, passed, failsOnBase }) {
	return `${oneLine(run, 200)}: ${passed ? "passed" : "failed"}${failsOnBase ? ", and also fails on the base" : ""}`;
}
// workflows/contract/account.ts
/** An account is read in a minute; the state has every text whole. */
const ITEM_BYTES = 2e3;
function accountOf(state) {
	const { hold, latestReview: review } = state;
	const sections = {
		"Why it stopped": [hold?.detail ?? null, hold && state.unchangedSinceRequest && "Changes were requested, and the files came back unchanged."],
		Outcome: [state.outcome],
		Request: [state.request],
		"Open findings": state.findings.map(describeOpenFinding),
		"Latest review": [review && state.status !== "approved" && review.summary],
		"Worker's answer": [state.workerSummary],
		"Architect's root cause": [state.rootCause],
		Checks: state.checks.status === "not_run" ? ["Not run on this commit."] : state.checks.results.map(describeCheck),
		Passed: state.passes.map((pass) => `${pass.stage}: by ${pass.by.join(" and ")} at ${shortCommit(pass.commit)}`),
		"Follow-ups": state.followUps.map((remark) => `${remark.severity === "blocker" ? "Overruled: " : ""}${describeRemark(remark)}`),
		Change: [state.commit && `${describeChange(state.change)}, on ${state.branch} at ${shortCommit(state.commit)}. See it with: lastword diff ${state.id}`],
		"Protected paths changed": state.protectedPaths,
		"Existing tests touched": state.touchedTests,
		Progress: [`Stage ${state.stage}, ${describeRound(state)}, ${plural(state.changesRequestedCount, "rejection")} in a row.`],
		Cost: [describeUsage(state.usage)]
	};
	return {
		title: hold ? `${state.id} waits for ${hold.assignees.join(" or ")} (hold ${hold.number}: ${hold.reason})` : `${state.id}: ${state.status}`,
		sections: Object.entries(sections).map(([heading, items]) => ({
			heading,
			items: items.flatMap((item) => item ? [printable(shorten(item, ITEM_BYTES))] : [])
		})).filter(({ items }) => items.length > 0),
		choices: hold ? choicesOf(state, hold) : []
	};
}
function choicesOf(state, hold) {
	const choice = (signal, effect, flags = "", fields = {}) => ({
		signal,
		effect,
		command: `lastword ${commandOf(signal)} ${state.id} --hold ${hold.number}${flags}`,
		payload: {
			by: hold.assignees[0],
			hold: hold.number,
			...fields
		}
	});
	const resume = hold.reason === "blocked" ? choice("resume", "Answer, or say that it is mended", " -m \"your answer\"", { comment: "your answer" }) : choice("resume", "Take the step again");
	return [
		...isResumable(hold.reason) ? [resume] : [],
		state.change.files === 0 ? choice("approve", "Agree that nothing needs changing", " -m \"why\"", { comment: "why" }) : choice("approve", "Pass this stage as it is"),
		choice("requestChanges", "Send it back", " -m \"what to change\"", { comment: "what to change" }),
		choice("rescope", "Change the request", " -m \"the new request\"", { request: "the new request" }),
		choice("reassign", "Hand it to someone else", " --to someone", { to: "someone" }),
		choice("reject", "End it, keeping the branch")
	];
}
// workflows/contract/decisions.ts
const commentSchema = textSchema(LIMITS.commentBytes);
const senderSchema = z.strictObject({
	by: userIdSchema,
	comment: commentSchema.optional(),
	/** Names the receipt. Sending an accepted decision again with the same id changes nothing. */
	requestId: z.string().min(1).max(100).optional()
});
/** Naming the hold keeps a late decision from applying to work that its sender never saw. */
const onHoldSchema = senderSchema.extend({ hold: z.int().min(1) });
const decisionSchemas = {
	approve: onHoldSchema.extend({ 
	/** The branch's new tip, if a person committed during the hold. */
commit: z.string().trim().toLowerCase().regex(/^[0-9a-fA-F]{7,64}$/, "must be a commit id of at least 7 digits").optional() }),
	reject: onHoldSchema,
	requestChanges: onHoldSchema.extend({ comment: commentSchema.min(1, "must say what to change") }),
	rescope: onHoldSchema.extend({ request: requestSchema }),
	resume: onHoldSchema,
	reassign: onHoldSchema.extend({ to: userIdSchema }),
	close: senderSchema.extend({
		merged: z.boolean().optional(),
		hold: z.int().optional()
	})
};
function isDecisionName(name) {
	return Object.hasOwn(decisionSchemas, name);
}
z.discriminatedUnion("status", [
	z.object({
		status: z.literal("accepted"),
		requestId: z.string()
	}),
	z.object({
		status: z.literal("refused"),
		requestId: z.string(),
		reason: z.string()
	}),
	z.object({
		status: z.literal("pending"),
		requestId: z.string()
	})
]);
// workflows/contract/events.ts
function event(type, shape) {
	return z.object({
		seq: z.int(),
		at: z.iso.datetime(),
		type: z.literal(type),
		...shape
	});
}
const round = {
	round: z.int(),
	phase: z.enum(PHASES)
};
const run = {
	run: z.int(),
	role: z.enum(ROLES),
	agent: z.string()
};
const decision = {
	signal: z.string(),
	by: z.string().optional(),
	hold: z.int().optional(),
	requestId: z.string().optional()
};
z.discriminatedUnion("type", [
	event("task.started", {
		baseCommit: z.string(),
		baseBranch: z.string().nullable(),
		maxAgentRuns: z.int()
	}),
	event("phase", {
		...round,
		agent: z.string()
	}),
	event("run.started", run),
	event("run.finished", {
		...run,
		usage: runUsageSchema.nullable(),
		failure: z.string().nullable()
	}),
	event("run.waiting", {
		agent: z.string(),
		until: z.iso.datetime()
	}),
	event("spec", {
		rootCause: z.string().nullable(),
		startOver: z.boolean()
	}),
	event("commit", {
		...round,
		author: z.enum(["worker", "person"]),
		commit: z.string(),
		previous: z.string(),
		change: changeSizeSchema,
		summary: z.string()
	}),
	event("dispute", {
		id: z.string(),
		reason: z.string()
	}),
	event("checks", checkReportSchema.shape),
	event("review", {
		...reviewSchema.shape,
		changesRequestedCount: z.int()
	}),
	event("stage.passed", passSchema.shape),
	event("hold.opened", { hold: holdSchema }),
	event("hold.reminder", {
		hold: z.int(),
		assignees: z.array(z.string())
	}),
	event("decision.accepted", {
		...decision,
		comment: z.string().optional(),
		to: z.string().optional()
	}),
	event("decision.refused", {
		...decision,
		reason: z.string()
	}),
	event("task.ended", {
		status: z.enum(END_STATUSES),
		outcome: z.string()
	})
]).options.map((option) => option.shape.type.value);
// workflows/contract/messages.ts
const NOTIFICATION_WORKFLOW_TYPE = "deliverNotification";
function query(name) {
	return {
		type: "query",
		name
	};
}
const stateQuery = query("state");
const receiptQuery = query("receipt");
/** The recent events after a `seq`. Older ones are in the history, as arguments of `archiveEvents`. */
const eventsQuery = query("events");
/** Agents and checks have a queue to themselves, so that `concurrency` never delays the rest. */
function quickQueueOf(taskQueue) {
	return `${taskQueue}:quick`;
}
function notificationIdPrefix(taskId) {
	return `${taskId}:notification:`;
}
// workflows/contract/usage.ts
const NO_USAGE = {
	runs: 0,
	unpricedRuns: 0,
	ms: 0,
	inputTokens: null,
	outputTokens: null,
	usd: null
};
function usageOfRun(run) {
	return {
		...run,
		runs: 1,
		unpricedRuns: run.usd === null ? 1 : 0
	};
}
/** A figure that nobody reported stays unknown: it does not become 0. */
function addUsage(a, b) {
	const known = (x, y) => x === null && y === null ? null : (x ?? 0) + (y ?? 0);
	return {
		runs: a.runs + b.runs,
		unpricedRuns: a.unpricedRuns + b.unpricedRuns,
		ms: a.ms + b.ms,
		inputTokens: known(a.inputTokens, b.inputTokens),
		outputTokens: known(a.outputTokens, b.outputTokens),
		usd: known(a.usd, b.usd)
	};
}
// workflows/contract/visibility.ts
/** What lists and Temporal UI filter by. A namespace has room for few, so these are all. */
const ATTRIBUTES = {
	status: defineSearchAttributeKey("LastwordStatus", "KEYWORD"),
	phase: defineSearchAttributeKey("LastwordPhase", "KEYWORD"),
	assignees: defineSearchAttributeKey("LastwordAssignees", "KEYWORD_LIST"),
	heldSince: defineSearchAttributeKey("LastwordHeldSince", "DATETIME")
};
/** One attribute takes 2 KB, which a stage's approvers share. */
const MAX_KEY_BYTES = 72;
/** A user id as it is indexed: in one letter case, short, and with nothing that a query could read as syntax. */
function assigneeKey(userId) {
	const code = (character) => character.codePointAt(0) ?? 0;
	const key = foldUser(userId).replace(/[^\p{L}\p{N}@._+-]/gu, (character) => `%${code(character).toString(16)}`);
	if (jsonBytes(key) <= MAX_KEY_BYTES) return key;
	const hash = [...key].reduce((sum, character) => Math.imul(sum, 31) + code(character) >>> 0, 0);
	return `${[...key].slice(0, 15).join("")}%${hash.toString(16)}`;
}
// workflows/handover.ts
/** Goes up when `Task` changes shape. `takeOver` then has to bring the older shapes up to date. */
const VERSION = 1;
/** Well short of where Temporal refuses signals (10,000) or ends the workflow (51,200 events, 50 MB). */
const MOST = {
	signals: 8e3,
	events: 25e3,
	bytes: 20971520
};
/** A task near all its limits at once would pass Temporal's 2 MB, so it takes only its latest events and receipts along. */
const HEAVY = {
	fromBytes: 1572864,
	eventBytes: 16384,
	receipts: 20
};
/** The task that the run before this one handed over, if there was such a run. */
function takeOver(handover) {
	const { continuedFromExecutionRunId, attempt } = workflowInfo();
	if (!handover || !continuedFromExecutionRunId || attempt > 1) return void 0;
	if (handover.version > VERSION) throw new Error("This task was last run by a newer release of lastword");
	return handover.task;
}
/** False for as long as 0.1's own history is being replayed. */
const isLive = () => patched("leave-format-1");
/** Whether the step under way must stop for a new run. A wait loses nothing by it; an agent stops only for a flood. */
function mustGiveWay({ task: { step }, signalCount }) {
	if (step.kind === "verify") return false;
	const { continueAsNewSuggested, historyLength, historySize } = workflowInfo();
	if ((step.kind === "hold" || step.kind === "wait") && (continueAsNewSuggested || isLive())) return true;
	return signalCount > MOST.signals || historyLength > MOST.events || historySize > MOST.bytes;
}
/** Between two steps: continues as new if the history has grown long, and then never returns. */
async function handOverIfDue(journal) {
	if (!isLive() && !workflowInfo().continueAsNewSuggested && !mustGiveWay(journal)) return;
	const heavy = jsonBytes(journal.task) > HEAVY.fromBytes;
	if (heavy) journal.roomForEvents = HEAVY.eventBytes;
	await journal.sent();
	const { step, receipts } = journal.task;
	if (step.kind === "verify" && !isLive()) return;
	if (step.kind === "verify" && step.queue.length > 0 && jsonBytes(journal.task) > HEAVY.fromBytes) return journal.record({
		kind: "outcome",
		turn: journal.task.turn,
		outcome: {
			kind: "stuck",
			detail: "lastword was upgraded while it waited, and it has to be sent again"
		}
	});
	const task = {
		...journal.task,
		receipts: heavy ? receipts.slice(-HEAVY.receipts) : receipts
	};
	await continueAsNew(null, {
		version: VERSION,
		task
	});
}
// workflows/interceptors.ts
/** Several signals as one: their names, then the payload of each. Only the interceptor below can make it. */
const bundleSignal = defineSignal("__bundle");
// workflows/rules/ladder.ts
const HANDOFF_CAP = 3;
function capOf(policy) {
	return policy.maxReviewRounds ?? (policy.strategy === "handoff" ? HANDOFF_CAP : null);
}
/** The fix rounds that can happen with no person, in order. */
function ladderOf(policy) {
	return phasesOf(policy).map((phase, index) => ({
		round: index + 1,
		phase
	}));
}
function phasesOf(policy) {
	const times = (count, phase) => Array(count).fill(phase);
	const rounds = policy.maxFixRounds;
	switch (policy.strategy) {
		case "escalate": return [
			...times(Math.floor(rounds / 2), "standard"),
			...times(Math.ceil(rounds / 2), "deep"),
			...times(policy.respec ? 2 : 0, "respec")
		];
		case "standard": return times(rounds, "standard");
		case "handoff": {
			const stages = Math.max(1, policy.stages.filter((stage) => stage.reviewers).length);
			return times(Math.max(rounds, capOf(policy) ?? 0) * stages, "standard");
		}
	}
}
/** The round that follows a rejection, or none at the ladder's end. A stall skips to the next phase. */
function nextRung(policy, current, stallsInARow) {
	const left = ladderOf(policy).slice(current.round);
	if (stallsInARow === 0) return left[0];
	return left.find((rung) => rung.phase !== current.phase) ?? (stallsInARow === 1 ? left[0] : void 0);
}
/** The most agent runs that can succeed before the task ends or a person sends it back. */
function maxAgentRuns(policy, start) {
	const ladder = ladderOf(policy);
	const reviewers = policy.stages.flatMap((stage) => stage.reviewers ?? []).length;
	const rewrite = ladder.some((rung) => rung.phase === "respec");
	return (ladder.length + 1) * (1 + reviewers) + Number(rewrite) + Number(start.plan) - Number(start.fromBranch);
}
// workflows/rules/flow.ts
function isoTime(ms) {
	return new Date(ms).toISOString();
}
function emit(task, event) {
	const seq = task.seq + 1;
	return {
		...task,
		seq,
		events: [...task.events, {
			seq,
			at: isoTime(task.nowMs),
			...event
		}]
	};
}
function goTo(task, step) {
	return {
		...task,
		step,
		turn: task.turn + 1
	};
}
function leaveHold(task) {
	if (!task.held) return task;
	return {
		...task,
		held: null,
		waitedMs: task.waitedMs + task.nowMs - Date.parse(task.held.hold.since)
	};
}
function end(task, status, outcome) {
	return goTo(leaveHold(task), {
		kind: "finish",
		status,
		outcome
	});
}
function unreachable(value) {
	throw new Error(`Unhandled case: ${JSON.stringify(value)}`);
}
// workflows/rules/stages.ts
/** A pass holds for one commit only, except that an agent stage which a person passed stays passed. */
function hasPassed(task, stage) {
	const pass = task.passes.find((candidate) => candidate.stage === stage.name);
	return pass?.commit === task.position.head.commit || pass?.kind === "person" && stage.reviewers !== void 0;
}
/** The stage that judges next: the one that rejected, then the others in order. */
function pendingStage(task) {
	const pending = task.policy.stages.filter((stage) => !hasPassed(task, stage));
	return pending.find((stage) => stage.name === (task.decidingStage ?? task.rejectedBy)) ?? pending[0];
}
function stageName(task) {
	return (pendingStage(task) ?? task.policy.stages.at(-1))?.name ?? "";
}
/** The commit that the current stage last reviewed. */
function lastSeen(task) {
	return task.seen.find(({ stage }) => stage === stageName(task))?.commit ?? null;
}
function passStage(task, by) {
	const pass = {
		...by,
		commit: task.position.head.commit
	};
	const passes = task.policy.stages.flatMap(({ name }) => name === pass.stage ? [pass] : task.passes.filter((other) => other.stage === name));
	return emit({
		...task,
		passes,
		changesRequestedCount: 0,
		stallsInARow: 0,
		rejectedBy: null,
		decidingStage: null,
		reviewStands: false
	}, {
		type: "stage.passed",
		...pass
	});
}
// workflows/rules/findings.ts
const foldId = (id) => id.trim().toUpperCase();
function remarkOf({ id, severity, message, file, line }) {
	return {
		id,
		severity,
		message,
		file,
		line
	};
}
function condenseRemark(remark) {
	return {
		...remark,
		message: shorten(remark.message, 200)
	};
}
/** A reviewer repeats a finding by its id or, having left that out, word for word. */
function repeated(known, reported) {
	const id = foldId(reported.id ?? "");
	return known.find((finding) => finding.id === id) ?? known.find((finding) => finding.message === reported.message && finding.file === (reported.file ?? void 0));
}
/**
* Takes in what a stage's reviewers found. Blockers become the open findings, so one that nobody repeats is
* resolved; notes become follow-ups. Returns all of them too, as this review worded them.
*/
function takeFindings(task, opinions) {
	const late = lastSeen(task) !== null;
	const found = /* @__PURE__ */ new Map();
	let { findingCount } = task;
	for (const { reviewer, reply } of opinions) for (const reported of reply.findings ?? []) {
		const open = repeated(task.findings, reported);
		const twin = repeated([...found.values()], {
			...reported,
			id: open?.id
		});
		const noted = repeated(task.followUps, {
			...reported,
			id: null
		});
		const id = open?.id ?? twin?.id ?? noted?.id ?? `F${++findingCount}`;
		found.set(id, {
			...open ?? twin ?? {
				id,
				reviewer,
				raisedInRound: task.round,
				late,
				roundsStood: 0
			},
			severity: twin?.severity === "blocker" ? "blocker" : reported.severity,
			message: twin && twin.message !== reported.message ? `${twin.message}\n${reported.message}` : reported.message,
			file: reported.file ?? open?.file,
			line: reported.line ?? void 0,
			dispute: open?.dispute && {
				...open.dispute,
				upheld: true
			}
		});
	}
	const all = [...found.values()];
	const followUps = task.followUps.filter((remark) => !found.has(remark.id));
	const findings = all.filter((finding) => finding.severity === "blocker");
	const notes = all.filter((finding) => finding.severity === "note");
	return [addFollowUps({
		...task,
		findingCount,
		findings,
		followUps
	}, notes), all];
}
/** Whoever decides on a review that stopped part of the way must see what it found, and what it did not get to. */
function takePartialFindings(task, opinions) {
	const [next, found] = takeFindings(task, opinions);
	const judged = opinions.filter(({ reply }) => reply.verdict !== "blocked").map(({ reviewer }) => reviewer);
	const unjudged = task.findings.filter(({ id, reviewer }) => !judged.includes(reviewer) && !found.some((other) => other.id === id));
	return {
		...next,
		findings: [...unjudged, ...next.findings]
	};
}
function addFollowUps(task, remarks) {
	if (remarks.length === 0) return task;
	const followUps = [...task.followUps, ...remarks.map(remarkOf)];
	return {
		...task,
		followUps: keepWithin(followUps, LIMITS.keptFollowUpBytes, condenseRemark)
	};
}
/** A person approved in spite of the open findings. They stay in the result. */
function waiveFindings(task) {
	return addFollowUps({
		...task,
		findings: []
	}, task.findings);
}
function takeDisputes(task, reply) {
	const disputes = {
		fresh: false,
		again: []
	};
	let next = task;
	const findings = task.findings.map((finding) => {
		const reason = reply.disputes?.find(({ id }) => foldId(id) === finding.id)?.reason;
		if (reason === void 0) return finding;
		if (!finding.dispute) disputes.fresh = true;
		if (finding.dispute?.upheld) disputes.again.push(finding.id);
		next = emit(next, {
			type: "dispute",
			id: finding.id,
			reason
		});
		return {
			...finding,
			dispute: {
				reason,
				upheld: finding.dispute?.upheld ?? false
			}
		};
	});
	return [{
		...next,
		findings
	}, disputes];
}
// workflows/rules/holds.ts
function assigneesOf(task) {
	const person = task.responsibleUserId ?? task.createdByUserId;
	return pendingStage(task)?.approvers ?? (person ? [person] : []);
}
/** Stops for a person or, with nobody to ask, ends the task. */
function hold(task, cause) {
	if (assigneesOf(task).length > 0) return goTo(task, {
		kind: "open",
		cause
	});
	return end(task, cause.reason === "agent_failed" ? "failed" : "needs_work", cause.detail);
}
/** Holds as `blocked`, to take the current step again on `resume`. */
function block(task, detail) {
	return hold(task, {
		reason: "blocked",
		detail,
		retry: task.step
	});
}
function openHold(task, { reason, detail, retry }) {
	const opened = {
		number: task.holdCount + 1,
		reason,
		detail: shorten(detail, 2 * LIMITS.causeBytes),
		assignees: assigneesOf(task),
		commit: task.position.head.commit,
		since: isoTime(task.nowMs)
	};
	return awaitDecision(emit({
		...task,
		holdCount: opened.number,
		held: {
			hold: opened,
			retry
		}
	}, {
		type: "hold.opened",
		hold: opened
	}));
}
function remind(task, { number, assignees }) {
	return emit(task, {
		type: "hold.reminder",
		hold: number,
		assignees
	});
}
function awaitDecision(task) {
	return goTo(task, {
		kind: "hold",
		remindAtMs: task.nowMs + durationMs(task.policy.remindEvery)
	});
}
// workflows/rules/retries.ts
const MAX_BACKOFF_MS = 9e5;
const MAX_RATE_LIMIT_WAIT_MS = 216e5;
function freshSeat(name) {
	return {
		name,
		agent: name,
		run: 0,
		failures: 0,
		rateLimits: 0,
		rateLimitWaitMs: 0,
		complaint: null,
		state: {
			kind: "due",
			atMs: 0
		}
	};
}
/** What follows a try that failed: another try, the fallback, a wait, or giving up. */
function afterFailure(seat, failure, retry, nowMs) {
	const fallback = seat.agent === seat.name ? retry.fallback : null;
	const backoffMs = (earlier) => Math.min(retry.backoffMs * 4 ** earlier, MAX_BACKOFF_MS);
	const stop = (detail) => ({
		...seat,
		state: {
			kind: "stopped",
			reason: "agent_failed",
			detail
		}
	});
	const fallBackOrStop = (how) => fallback ? {
		...freshSeat(seat.name),
		agent: fallback,
		run: seat.run
	} : stop(`${seat.agent} ${how}: ${failure.message}`);
	switch (failure.kind) {
		case "engine": return {
			...seat,
			state: {
				kind: "stopped",
				reason: "blocked",
				detail: failure.message
			}
		};
		case "setup": return stop(failure.message);
		case "permanent": return fallBackOrStop("cannot run");
		case "rate_limit": {
			const waitMs = Math.max((failure.resetsAtMs ?? 0) - nowMs, backoffMs(seat.rateLimits));
			if (fallback || seat.rateLimitWaitMs + waitMs > MAX_RATE_LIMIT_WAIT_MS) return fallBackOrStop(`is rate limited for more than six hours${failure.resetsAtMs ? `, until ${isoTime(failure.resetsAtMs)}` : ""}`);
			return {
				...seat,
				rateLimits: seat.rateLimits + 1,
				rateLimitWaitMs: seat.rateLimitWaitMs + waitMs,
				state: {
					kind: "due",
					atMs: nowMs + waitMs
				}
			};
		}
		case "bad_reply":
		case "transient": {
			const failures = seat.failures + 1;
			if (failures >= retry.attempts) return fallBackOrStop(failures === 1 ? "failed" : `failed ${failures} times`);
			return failure.kind === "bad_reply" ? {
				...seat,
				failures,
				complaint: failure.message,
				state: {
					kind: "due",
					atMs: nowMs
				}
			} : {
				...seat,
				failures,
				state: {
					kind: "due",
					atMs: nowMs + backoffMs(seat.failures)
				}
			};
		}
	}
}
// workflows/rules/panels.ts
function convene(task, role, agents) {
	return runPanel(task, {
		role,
		seats: agents.map(freshSeat)
	});
}
/** Takes a panel up again after a hold. An answer that was already paid for is kept. */
function reconvene(task, { role, seats }) {
	return runPanel(task, {
		role,
		seats: seats.map((seat) => seat.state.kind === "answered" ? seat : freshSeat(seat.name))
	});
}
/** Starts every try that is due, or waits for the first. All agent runs begin here, so the budget is looked at here. */
function runPanel(task, panel) {
	const overrun = budgetOverrun(task);
	if (overrun) return hold(task, {
		reason: "budget",
		detail: overrun,
		retry: {
			kind: "agents",
			panel
		}
	});
	const dueAtMs = ({ state }) => state.kind === "due" ? state.atMs : Number.POSITIVE_INFINITY;
	const first = panel.seats.reduce((a, b) => dueAtMs(b) < dueAtMs(a) ? b : a);
	if (dueAtMs(first) > task.nowMs) {
		const untilMs = dueAtMs(first);
		const why = `${first.agent} ${first.rateLimits > 0 ? "is rate limited" : "failed"}, and will be tried again`;
		return goTo(emit(task, {
			type: "run.waiting",
			agent: first.agent,
			until: isoTime(untilMs)
		}), {
			kind: "wait",
			panel,
			untilMs,
			why
		});
	}
	let next = task;
	const seats = panel.seats.map((seat) => {
		if (dueAtMs(seat) > task.nowMs) return seat;
		if (panel.role === "worker" && seat.run === 0) next = emit(next, {
			type: "phase",
			round: task.round,
			phase: task.phase,
			agent: seat.agent
		});
		const run = next.runCount + 1;
		next = emit({
			...next,
			runCount: run
		}, {
			type: "run.started",
			run,
			role: panel.role,
			agent: seat.agent
		});
		return {
			...seat,
			run,
			state: { kind: "running" }
		};
	});
	return goTo(next, {
		kind: "agents",
		panel: {
			...panel,
			seats
		}
	});
}
function budgetOverrun({ policy: { budget }, budgetUsed }) {
	const spent = (limit) => `The budget of ${limit} is spent: ${describeUsage(budgetUsed)}.`;
	if (budget.usd !== void 0 && (budgetUsed.usd ?? 0) >= budget.usd) return spent(`$${budget.usd}`);
	if (budget.minutes !== void 0 && budgetUsed.ms >= budget.minutes * 6e4) return spent(`${budget.minutes} minutes`);
}
function accountForRun(task, run, result) {
	const failure = result.kind === "failed" ? result.failure.message : null;
	const told = emit(task, {
		type: "run.finished",
		...run,
		usage: result.usage,
		failure
	});
	if (!result.usage) return told;
	const used = usageOfRun(result.usage);
	return {
		...told,
		usage: addUsage(task.usage, used),
		budgetUsed: addUsage(task.budgetUsed, used)
	};
}
// workflows/rules/rounds.ts
function reviewOf(task, verdict, report) {
	const { phase, round, position } = task;
	return {
		...report,
		verdict,
		stage: stageName(task),
		phase,
		round,
		commit: position.head.commit
	};
}
function startRound(task, { round, phase }) {
	const started = {
		...task,
		round,
		phase
	};
	return phase === "respec" && task.phase !== "respec" ? convene(started, "architect", [task.policy.architect]) : startWorker(started);
}
function startWorker(task) {
	const { worker, deepWorker } = task.policy;
	return convene({
		...task,
		roundStart: task.position.head.commit
	}, "worker", [task.phase === "deep" || task.phase === "respec" ? deepWorker : worker]);
}
/**
* Counts a rejection, then hands the work back or stops: at the cap, else at the ladder's end, else for `dispute`.
* The cap only ever stops for a person. With none, the count goes on rising.
*/
function reject(before, report, dispute) {
	const task = recordRejection(before, reviewOf(before, "needs_work", report));
	const count = task.changesRequestedCount;
	if (count >= (capOf(task.policy) ?? Number.POSITIVE_INFINITY) && assigneesOf(task).length > 0) return hold(task, {
		reason: "cap",
		detail: `The cap of ${plural(count, "rejection")} in a row is reached.`
	});
	const rung = nextRung(task.policy, task, task.stallsInARow);
	if (!rung) {
		const last = report.source === "stall" ? "the worker has stalled" : "the work is still rejected";
		return hold(task, {
			reason: "exhausted",
			detail: `No fix round is left after round ${task.round}, and ${last}.`
		});
	}
	return dispute ? hold(task, dispute) : startRound(task, rung);
}
function recordRejection(task, review) {
	const { tree } = task.position.head;
	const changesRequestedCount = task.changesRequestedCount + 1;
	const attempt = {
		from: task.roundStart,
		workerSummary: task.workerSummary,
		review,
		outdated: false
	};
	const earlier = task.rejectedTrees[tree];
	const onlyByChecks = review.source === "stall" ? earlier === "checks" : review.source === "checks" && earlier !== "other";
	return emit({
		...task,
		changesRequestedCount,
		stallsInARow: review.source === "stall" ? task.stallsInARow + 1 : 0,
		rejectedTrees: {
			...task.rejectedTrees,
			[tree]: onlyByChecks ? "checks" : "other"
		},
		findings: task.findings.map((finding) => ({
			...finding,
			roundsStood: finding.roundsStood + 1
		})),
		attempts: keepWithin([...task.attempts, attempt], LIMITS.keptReviewBytes, condenseAttempt),
		reviewStands: true,
		approvingReview: null
	}, {
		type: "review",
		...review,
		changesRequestedCount
	});
}
function condenseAttempt({ review, workerSummary, ...attempt }) {
	return {
		...attempt,
		workerSummary: workerSummary && shorten(workerSummary, 400),
		review: {
			...review,
			summary: shorten(review.summary, 400),
			findings: review.findings.map(condenseRemark)
		}
	};
}
// workflows/rules/judging.ts
function isEmpty({ position }) {
	return position.head.tree === position.base.tree;
}
function checksStatus({ hasChecks, checks, position }) {
	if (!hasChecks) return "none";
	if (checks?.commit !== position.head.commit) return "not_run";
	return checks.passed ? "passed" : "failed";
}
function stallReport(task, ...details) {
	return {
		source: "stall",
		summary: [
			isEmpty(task) ? "The files are the same as the base: nothing has been changed." : "These same files were already rejected.",
			...protectedPathsReport(task),
			...details
		].join("\n\n"),
		findings: []
	};
}
function protectedPathsReport({ position }) {
	const paths = position.head.protectedPaths;
	return paths.length > 0 ? [`These paths are protected, and must be as they are in the base:\n${paths.join("\n")}`] : [];
}
/** Takes the head commit to whatever has yet to pass it, cheapest first. The only way to `approved` is through here. */
function judge(task) {
	if (task.waived !== task.position.head.commit) {
		if (isEmpty(task)) return reject(task, stallReport(task));
		const [summary] = protectedPathsReport(task);
		if (summary) return reject(task, {
			source: "protect",
			summary,
			findings: []
		});
		if (task.hasChecks && checksStatus(task) !== "passed") return goTo(task, { kind: "check" });
	}
	const stage = pendingStage(task);
	if (!stage) return end(task, "approved", describeApproval(task));
	if (stage.reviewers) return convene(task, "reviewer", stage.reviewers);
	return hold(task, {
		reason: "approval",
		detail: `The stage "${stage.name}" needs a person's approval.`
	});
}
function describeApproval(task) {
	const { commit, protectedPaths } = task.position.head;
	if (isEmpty(task)) return "Approved as nothing to change.";
	const caveats = [
		checksStatus(task) === "failed" && "its checks failed",
		checksStatus(task) === "not_run" && "its checks never ran",
		protectedPaths.length > 0 && `it changes ${plural(protectedPaths.length, "protected path")}`
	].filter(Boolean);
	return `Approved at ${shortCommit(commit)}${caveats.length > 0 ? `, although ${caveats.join(" and ")}` : ""}.`;
}
function approveAsPerson(task, by) {
	return judge({
		...passStage(waiveFindings(task), {
			stage: stageName(task),
			kind: "person",
			by: [by]
		}),
		waived: task.position.head.commit,
		startOver: false
	});
}
function afterChecks(before, step, result) {
	if (result.kind === "setup_failed") return hold(before, {
		reason: "agent_failed",
		detail: result.detail,
		retry: step
	});
	const { report, output } = result;
	const task = emit({
		...before,
		checks: report
	}, {
		type: "checks",
		...report
	});
	if (step.approval) {
		const { by, reason } = step.approval;
		if (report.passed) return approveAsPerson(task, by);
		return hold(task, {
			reason,
			detail: `${by} approved their commit ${shortCommit(report.commit)}, but it fails the checks.\n\n${output}`,
			retry: step
		});
	}
	if (report.passed) return judge(task);
	return reject(task, step.again ? stallReport(task, output) : {
		source: "checks",
		summary: output,
		findings: []
	});
}
function afterReview(before, opinions) {
	const stage = stageName(before);
	const seen = [...before.seen.filter((other) => other.stage !== stage), {
		stage,
		commit: before.position.head.commit
	}];
	const [taken, found] = takeFindings(before, opinions);
	const task = {
		...taken,
		seen
	};
	const against = opinions.filter(({ reply }) => reply.verdict !== "approved");
	const report = {
		source: "reviewers",
		summary: (against.length > 0 ? against : opinions).map(({ reviewer, reply }) => opinions.length > 1 ? `${reviewer}: ${reply.summary}` : reply.summary).join("\n\n"),
		findings: found.map(remarkOf)
	};
	if (against.length > 0) return reject({
		...task,
		rejectedBy: stage
	}, report);
	const review = reviewOf(task, "approved", report);
	return judge(passStage(emit({
		...task,
		approvingReview: review
	}, {
		type: "review",
		...review,
		changesRequestedCount: 0
	}), {
		stage,
		kind: "agents",
		by: opinions.map(({ reviewer }) => reviewer)
	}));
}
// workflows/rules/views.ts
/** A verdict is final at once. Any other end shows when the agent has stopped and the branch is up to date. */
function endingOf({ step }) {
	const isVerdict = step.kind === "finish" && (step.status === "approved" || step.status === "rejected");
	return step.kind === "done" || isVerdict ? step : void 0;
}
function statusOf(task) {
	return endingOf(task)?.status ?? (task.held ? "waiting" : "running");
}
/** The public state: what the query, the result and notifications hold. */
function stateOf(task) {
	const { position, step } = task;
	const checks = checksStatus(task);
	return {
		id: position.taskId,
		status: statusOf(task),
		outcome: endingOf(task)?.outcome ?? null,
		request: task.request,
		spec: task.spec,
		policy: task.policy,
		responsibleUserId: task.responsibleUserId,
		createdByUserId: task.createdByUserId,
		metadata: task.metadata,
		stage: stageName(task),
		phase: task.phase,
		round: task.round,
		changesRequestedCount: task.changesRequestedCount,
		maxAgentRuns: task.maxAgentRuns,
		branch: branchOf(position.taskId),
		commit: position.head.commit || null,
		baseCommit: position.base.commit || null,
		baseBranch: position.baseBranch,
		change: position.head.change,
		protectedPaths: position.head.protectedPaths,
		touchedTests: position.head.touchedTests,
		unchangedSinceRequest: task.unchangedSinceRequest,
		hold: task.held?.hold ?? null,
		findings: [...task.findings],
		followUps: [...task.followUps],
		latestReview: task.approvingReview ?? task.attempts.at(-1)?.review ?? null,
		workerSummary: task.workerSummary,
		rootCause: task.rootCause,
		checks: {
			status: checks,
			results: checks === "not_run" ? [] : task.checks?.results ?? []
		},
		passes: [...task.passes],
		usage: task.usage,
		startedAt: isoTime(task.startedAtMs),
		endedAt: step.kind === "done" ? isoTime(step.endedAtMs) : null,
		waitedMs: task.waitedMs,
		seq: task.seq
	};
}
function summaryOf(task) {
	const { id, status, phase, round, usage, startedAt, endedAt, waitedMs, request, hold } = stateOf(task);
	const brief = hold && {
		...hold,
		detail: oneLine(hold.detail, 200)
	};
	return {
		id,
		status,
		phase,
		round,
		usage,
		startedAt,
		endedAt,
		waitedMs,
		title: oneLine(request),
		rounds: task.rounds,
		hold: brief
	};
}
// workflows/display.ts
/** Brings what operators and lists see up to date. Each upsert is a write, so only what changed is written. */
function display(before, task) {
	if (before?.turn === task.turn && before.held === task.held) return;
	setCurrentDetails(detailsOf(task));
	const [old, summary] = [before && summaryOf(before), summaryOf(task)];
	const differs = (...keys) => !old || keys.some((key) => JSON.stringify(old[key]) !== JSON.stringify(summary[key]));
	if (differs("status", "phase", "hold", "round", "endedAt")) upsertMemo({ summary });
	if (differs("status", "phase", "hold")) {
		const { status, phase, hold } = summary;
		upsertSearchAttributes([
			{
				key: ATTRIBUTES.status,
				value: status
			},
			{
				key: ATTRIBUTES.phase,
				value: phase
			},
			{
				key: ATTRIBUTES.assignees,
				value: hold ? hold.assignees.map(assigneeKey) : null
			},
			{
				key: ATTRIBUTES.heldSince,
				value: hold ? new Date(hold.since) : null
			}
		]);
	}
}
/** Temporal UI passes the details in a URL, so they have to stay small. */
const MOST_ITEMS = 10;
/** The UI keeps line breaks, and puts two empty lines between paragraphs. A zero-width space makes just one. */
const GAP = "\n​\n";
/** The account as Markdown, with the ladder, and with each choice as a signal to paste into Temporal UI. */
function detailsOf(task) {
	const { title, sections, choices } = accountOf(stateOf(task));
	const decide = ["**To decide:** More Actions → Send a Signal, with one of these.", ...choices.map(choiceMarkdown)];
	const parts = [
		`**Ladder:** ${ladderMarkdown(task)}`,
		...sections.map(sectionMarkdown),
		...choices.length > 0 ? [decide.join("\n")] : []
	];
	return `### ${escapeMarkdown(title)}\n\n${parts.join(GAP)}`;
}
function sectionMarkdown({ heading, items }) {
	const more = items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more, in lastword show`] : [];
	const texts = [...items.slice(0, MOST_ITEMS), ...more].map((item) => escapeMarkdown(item.replace(/\s*\n\s*/g, "\n").trim()));
	return [`**${heading}:**`, ...texts].join(texts.length > 1 ? "\n• " : " ");
}
/** Inline code, since a code block does not wrap. A backtick is written as JSON's escape, so nothing can close it. */
function choiceMarkdown({ effect, signal, payload }) {
	const json = printable(JSON.stringify(payload)).replaceAll("`", "\\u0060");
	return `${escapeMarkdown(effect)}: \`${signal}\` \`${json}\``;
}
function ladderMarkdown({ policy, round, phase }) {
	const rungs = [{
		round: 0,
		phase: round === 0 ? phase : "initial"
	}, ...ladderOf(policy)].filter((rung, index, all) => all.length <= 12 || Math.abs(rung.round - round) <= 2 || all[index + 1]?.phase !== rung.phase).map((rung) => rung.round === round ? `**▶ ${rung.round} ${rung.phase}**` : `${rung.round} ${rung.phase}`);
	const cap = capOf(policy);
	return `${rungs.join(" → ")}${cap ? ` (cap: ${cap} in a row)` : ""}`;
}
// workflows/proxies.ts
const SURVIVE_WORKERS = {
	startToCloseTimeout: "400 days",
	heartbeatTimeout: "20s",
	retry: {
		initialInterval: "500ms",
		maximumInterval: "2s",
		maximumAttempts: 25
	}
};
function slow(summary) {
	const cancellationType = ActivityCancellationType.WAIT_CANCELLATION_COMPLETED;
	return proxyActivities({
		...SURVIVE_WORKERS,
		summary,
		cancellationType
	});
}
function quick(summary, { forever = false } = {}) {
	return proxyActivities({
		...SURVIVE_WORKERS,
		...forever && { retry: { maximumInterval: "1m" } },
		summary,
		taskQueue: quickQueueOf(workflowInfo().taskQueue),
		cancellationType: ActivityCancellationType.TRY_CANCEL
	});
}
// workflows/rules/commits.ts
function recordCommit(task, head, author, summary = "") {
	const { position, round, phase } = task;
	const commits = head.tree !== position.base.tree && !position.commits.includes(head.commit) ? [...position.commits, head.commit].slice(-LIMITS.keptCommits) : position.commits;
	return emit({
		...task,
		startOver: false,
		decidingStage: null,
		unchangedSinceRequest: head.tree === task.changesAskedAt,
		position: {
			...position,
			head,
			commits
		}
	}, {
		type: "commit",
		round,
		phase,
		author,
		commit: head.commit,
		previous: position.head.commit,
		change: head.change,
		summary
	});
}
/** Builds on a person's commit. If they merged the base branch in, the base moves with it. */
function adoptCommit(task, { head, base }) {
	const seen = base.commit === task.position.base.commit ? task.seen : [];
	return recordCommit({
		...task,
		seen,
		position: {
			...task.position,
			base
		}
	}, head, "person");
}
function mergedEnding({ position }, commit) {
	return {
		status: "merged",
		outcome: `The commit ${shortCommit(commit)} has reached ${position.baseBranch}.`
	};
}
function endAsMerged(task, commit) {
	const { status, outcome } = mergedEnding(task, commit);
	return end(task, status, outcome);
}
// workflows/rules/answers.ts
/** What follows from one agent's try. */
function afterRun(task, panel, seat, result) {
	switch (result.kind) {
		case "worked": return afterWork(task, result.reply, result.head);
		case "designed": return afterSpec(task, result.reply);
		case "failed": return settleSeat(task, panel, afterFailure(seat, result.failure, result.retry, task.nowMs));
		case "reviewed": {
			const { reply } = result;
			const state = reply.verdict === "blocked" ? {
				kind: "stopped",
				reason: "blocked",
				detail: `The reviewer ${seat.agent} asks for a person: ${reply.summary}`,
				reply
			} : {
				kind: "answered",
				reply
			};
			return settleSeat(task, panel, {
				...seat,
				state
			});
		}
		default: return unreachable(result);
	}
}
/** A panel moves on only when none of its agents is running, so no paid-for run is thrown away. */
function settleSeat(task, { role, seats: before }, settled) {
	const seats = before.map((seat) => seat.name === settled.name ? settled : seat);
	const step = {
		kind: "agents",
		panel: {
			role,
			seats
		}
	};
	const states = seats.map((seat) => seat.state);
	if (states.some((state) => state.kind === "running")) return {
		...task,
		step
	};
	const opinions = seats.flatMap(({ agent, state }) => "reply" in state && state.reply ? [{
		reviewer: agent,
		reply: state.reply
	}] : []);
	if (states.every((state) => state.kind === "answered")) return afterReview(task, opinions);
	const stopped = states.filter((state) => state.kind === "stopped");
	if (stopped.length === 0) return runPanel(budgetOverrun(task) ? takePartialFindings(task, opinions) : task, step.panel);
	const reason = stopped.some((state) => state.reason === "blocked") ? "blocked" : "agent_failed";
	const detail = stopped.map((state) => state.detail).join("\n");
	return hold(takePartialFindings(task, opinions), {
		reason,
		detail,
		retry: step
	});
}
function afterWork(before, reply, head) {
	const [task, disputes] = takeDisputes(recordCommit({
		...before,
		rounds: before.rounds + 1,
		workerSummary: reply.summary || null
	}, head, "worker", reply.summary), reply);
	if (reply.blocked) return block(task, `The worker asks for a person: ${reply.blocked}`);
	const dispute = disputes.again.length > 0 && assigneesOf(task).length > 0 ? {
		reason: "dispute",
		detail: `The worker disputes ${disputes.again.join(", ")} again, after the reviewer upheld it.`
	} : void 0;
	const rejectedBy = disputes.fresh ? void 0 : task.rejectedTrees[head.tree];
	if (isEmpty(task) || rejectedBy === "other") return reject(task, stallReport(task), dispute);
	if (dispute) return hold(task, dispute);
	return rejectedBy === "checks" ? goTo(task, {
		kind: "check",
		again: true
	}) : judge(task);
}
function afterSpec(before, reply) {
	const rewritten = before.phase === "respec";
	const startOver = rewritten && reply.startOver === true;
	const rootCause = rewritten && reply.rootCause || null;
	const task = emit({
		...before,
		spec: reply.spec,
		rootCause
	}, {
		type: "spec",
		rootCause,
		startOver
	});
	if (!rewritten) return begin$1(task);
	return startWorker({
		...task,
		startOver,
		findings: [],
		rejectedTrees: {},
		reviewStands: false,
		seen: startOver ? [] : task.seen,
		attempts: task.attempts.map((attempt) => ({
			...attempt,
			outdated: true
		}))
	});
}
/** Existing work is judged as it is; otherwise the worker makes the first attempt. */
function begin$1(task) {
	return isEmpty(task) ? startWorker(task) : judge(task);
}
// workflows/rules/approvals.ts
/** What the branch, as it now stands, has against an approval. */
function objectionToApproval({ position }, { commit, comment }, news) {
	if (news?.kind === "stuck") return news.detail;
	if (news?.kind === "merged") return void 0;
	const { head, base } = news ?? position;
	const tip = shortCommit(head.commit);
	if (commit === void 0 && news) return `the branch has moved to ${tip} since the hold opened; to approve that, name it as the commit (--commit ${tip})`;
	if (commit !== void 0 && !head.commit.startsWith(commit)) return `the branch is at ${tip}, not at ${commit}`;
	if (head.tree === base.tree && !comment) return "the commit changes nothing; approving that needs a comment";
}
/** A person's own commit is checked before their approval of it counts. */
function approve(task, by, hold, news) {
	if (news?.kind === "merged") return endAsMerged(task, news.commit);
	if (news?.kind !== "ahead" && news?.kind !== "diverged") return approveAsPerson(task, by);
	const adopted = {
		...adoptCommit(task, news),
		decidingStage: stageName(task)
	};
	return task.hasChecks ? goTo(adopted, {
		kind: "check",
		approval: {
			by,
			reason: hold.reason
		}
	}) : approveAsPerson(adopted, by);
}
// workflows/rules/receipts.ts
function fingerprintOf({ signal, by, hold }) {
	return `${signal} ${hold} ${foldUser(by ?? "")}`;
}
/** Refusals are kept apart from acceptances, so that a flood of junk cannot push one out. */
function fileVerdict(task, envelope, refusal) {
	const { requestId } = envelope;
	if (requestId === void 0) return task;
	const verdict = {
		requestId,
		refusal,
		fingerprint: refusal === null ? fingerprintOf(envelope) : ""
	};
	const alike = task.receipts.filter((other) => other.refusal === null === (refusal === null));
	const oldest = alike.length >= LIMITS.keptReceipts ? alike[0] : void 0;
	return {
		...task,
		receipts: [...task.receipts.filter((other) => other !== oldest), verdict]
	};
}
function isRepeat(task, decision) {
	const fingerprint = fingerprintOf(decision);
	return task.receipts.some((verdict) => verdict.requestId === decision.requestId && verdict.fingerprint === fingerprint);
}
/** The decisions that wait while the branch is looked at, in order. */
function unjudged({ step }) {
	return step.kind === "verify" ? [step.approval, ...step.queue] : [];
}
function receiptOf(task, requestId) {
	const verdict = task.receipts.findLast((candidate) => candidate.requestId === requestId);
	if (!verdict || unjudged(task).some((decision) => decision.requestId === requestId)) return {
		status: "pending",
		requestId
	};
	return verdict.refusal === null ? {
		status: "accepted",
		requestId
	} : {
		status: "refused",
		requestId,
		reason: verdict.refusal
	};
}
function refuse(task, envelope, why) {
	const { signal, by, hold, requestId } = envelope;
	const reason = oneLine(why, 500);
	return emit(fileVerdict(task, envelope, reason), {
		type: "decision.refused",
		signal,
		by,
		hold,
		requestId,
		reason
	});
}
function accept(task, decision) {
	const { signal, by, hold, requestId, comment } = decision;
	const question = task.held?.hold.reason === "blocked" ? shorten(task.held.hold.detail, LIMITS.causeBytes) : void 0;
	const comments = comment ? keepWithin([...task.comments, {
		by,
		signal,
		text: comment,
		question
	}], LIMITS.keptCommentBytes, (old) => ({
		...old,
		text: shorten(old.text, 500),
		question: old.question && shorten(old.question, 500)
	})) : task.comments;
	const to = decision.signal === "reassign" ? decision.to : void 0;
	return emit(fileVerdict({
		...task,
		comments
	}, decision, null), {
		type: "decision.accepted",
		signal,
		by,
		hold,
		requestId,
		comment,
		to
	});
}
// workflows/rules/decisions.ts
function withComment(what, { by, comment }) {
	return `${what} by ${by}${comment ? `: ${oneLine(comment, 500)}` : "."}`;
}
/** A person's decision renews the budget, and gives files that were rejected a new hearing. */
function release(task, decision) {
	return {
		...leaveHold(accept(task, decision)),
		budgetUsed: NO_USAGE,
		rejectedTrees: {},
		stallsInARow: 0
	};
}
function restartLadder(task, phase) {
	const fresh = {
		changesRequestedCount: 0,
		waived: null,
		decidingStage: null,
		startOver: false,
		unchangedSinceRequest: false
	};
	return startRound({
		...task,
		...fresh
	}, {
		round: 0,
		phase
	});
}
function carryOut(task, held, decision) {
	switch (decision.signal) {
		case "approve": return goTo(task, {
			kind: "verify",
			approval: decision,
			queue: [],
			remindAtMs: task.step.kind === "hold" ? task.step.remindAtMs : task.nowMs
		});
		case "reject": return end(release(task, decision), "rejected", withComment("Rejected", decision));
		case "requestChanges": return restartLadder({
			...release(task, decision),
			changesAskedAt: task.position.head.tree
		}, "standard");
		case "rescope": return restartLadder({
			...release(task, decision),
			...CLEAN_SLATE,
			request: decision.request
		}, "initial");
		case "resume": {
			const { retry } = held;
			if (!retry) return refuse(task, decision, "this hold has no step to resume");
			const released = release(task, decision);
			return retry.kind === "agents" ? reconvene(released, retry.panel) : goTo(released, retry);
		}
		case "reassign": {
			const hold = {
				...held.hold,
				assignees: [decision.to]
			};
			return remind({
				...accept(task, decision),
				responsibleUserId: decision.to,
				held: {
					...held,
					hold
				}
			}, hold);
		}
		default: return unreachable(decision);
	}
}
const CLEAN_SLATE = {
	spec: null,
	rootCause: null,
	findings: [],
	attempts: [],
	reviewStands: false,
	approvingReview: null,
	passes: [],
	seen: [],
	rejectedBy: null,
	changesAskedAt: null
};
// workflows/rules/signals.ts
const MAX_QUEUED = 10;
/** Any signal at all, with whatever payload. One that is not a valid decision is recorded, and changes nothing. */
function receiveSignal(task, name, payload) {
	if (!isDecisionName(name)) return refuse(task, envelopeOf(name, payload), "there is no such signal");
	const parsed = decisionSchemas[name].safeParse(payload);
	if (!parsed.success) return refuse(task, envelopeOf(name, payload), `malformed: ${describeIssues(parsed.error)}`);
	return decide(task, {
		...parsed.data,
		signal: name
	});
}
function envelopeOf(name, payload) {
	const { by, hold, requestId } = decisionSchemas.reject.shape;
	const fields = Object(payload);
	return {
		signal: oneLine(name),
		by: by.safeParse(fields.by).data,
		hold: hold.safeParse(fields.hold).data,
		requestId: requestId.safeParse(fields.requestId).data
	};
}
function decide(task, decision) {
	const { step, held } = task;
	if (isRepeat(task, decision)) return task;
	if (step.kind === "finish" || step.kind === "done") return refuse(task, decision, `the task has ended as ${step.status}`);
	if (decision.signal === "close") {
		const outcome = withComment(`Closed${decision.merged ? " as merged" : ""}`, decision);
		return close(accept(task, decision), decision.merged ? "merged" : "closed", outcome);
	}
	if (!held) return refuse(task, decision, `nothing is held: ${describeHoldNumber(task, decision.hold)}`);
	const objection = objectionTo(task, held.hold, decision);
	if (objection) return refuse(task, decision, objection);
	if (step.kind !== "verify") return carryOut(task, held, decision);
	if (step.queue.length >= MAX_QUEUED) return refuse(task, decision, "earlier decisions are still being judged");
	return {
		...task,
		step: {
			...step,
			queue: [...step.queue, decision]
		}
	};
}
/** Ends the task from outside, and answers the decisions that were still waiting. */
function close(task, status, outcome) {
	return unjudged(task).reduce(decide, end(task, status, outcome));
}
function describeHoldNumber(task, number) {
	return `hold ${number} ${number <= task.holdCount ? "has already been decided" : "has not opened"}`;
}
function objectionTo(task, hold, { signal, by, hold: number }) {
	if (number !== hold.number) return `${describeHoldNumber(task, number)}; the open hold is ${hold.number}`;
	if (!(signal === "reassign" ? [...hold.assignees, ...task.policy.admins] : hold.assignees).some((user) => sameUser(user, by))) return `${by} is not an assignee; the hold waits for ${hold.assignees.join(" or ")}`;
	if (signal === "resume" && !isResumable(hold.reason)) return `a hold for ${hold.reason} has no step to resume`;
}
/** Judges an approval now that the branch has been looked at, then the decisions that came after it. */
function afterVerifying(task, step, hold, news) {
	const objection = objectionToApproval(task, step.approval, news);
	const judged = objection ? goTo(refuse(task, step.approval, objection), {
		kind: "hold",
		remindAtMs: step.remindAtMs
	}) : approve(release(task, step.approval), step.approval.by, hold, news);
	return step.queue.reduce(decide, judged);
}
// workflows/rules/advance.ts
/** The rules, whole: the task after one thing has happened to it. */
function advance(before, happening, nowMs) {
	const task = {
		...before,
		nowMs
	};
	if (task.step.kind === "done" && happening.kind !== "archived") return task;
	switch (happening.kind) {
		case "outcome": return happening.turn === task.turn ? afterStep(task, happening.outcome) : afterAbandonedStep(task, happening.outcome);
		case "signal": return receiveSignal(task, happening.name, happening.payload);
		case "cancelled": return task.step.kind === "finish" ? task : close(task, "closed", "Cancelled in Temporal.");
		case "archived": return {
			...task,
			events: task.events.filter((event) => event.seq > happening.throughSeq)
		};
		default: return unreachable(happening);
	}
}
/** A run that was cut short still cost something, and work that was finished as the task closed is kept. */
function afterAbandonedStep(before, outcome) {
	if (outcome.kind !== "ran") return before;
	const { by, result } = outcome;
	const task = accountForRun(before, by, result);
	return result.kind === "worked" ? recordCommit(task, result.head, "worker", result.reply.summary) : task;
}
function afterStep(task, outcome) {
	const { step } = task;
	switch (outcome.kind) {
		case "prepared": return afterPreparing(task, stepOf(step, "prepare"), outcome);
		case "ran": return afterSeatRan(accountForRun(task, outcome.by, outcome.result), stepOf(step, "agents").panel, outcome);
		case "checked":
		case "setup_failed": return afterChecks(task, stepOf(step, "check"), outcome);
		case "slept": return step.kind === "wait" ? runPanel({
			...task,
			nowMs: Math.max(task.nowMs, step.untilMs)
		}, step.panel) : goTo(task, { kind: "remind" });
		case "synced": return afterSync({
			...task,
			notifyOn: outcome.notifyOn
		}, outcome.news);
		case "merged": return endAsMerged(task, outcome.commit);
		case "ahead": return afterPersonCommitted(adoptCommit(task, outcome));
		case "diverged": return block(task, outcome.detail);
		case "stuck": return afterStuck(task, outcome);
		default: return unreachable(outcome);
	}
}
function stepOf(step, kind) {
	if (step.kind !== kind) throw new Error(`The outcome of a "${kind}" step came during "${step.kind}"`);
	return step;
}
function afterPreparing(before, { plan }, { kind: _, ...prepared }) {
	const { policy, position } = prepared;
	const { base, head, baseBranch } = position;
	const bound = maxAgentRuns(policy, {
		plan,
		fromBranch: head.commit !== base.commit
	});
	const task = emit({
		...before,
		...prepared,
		maxAgentRuns: bound,
		roundStart: base.commit
	}, {
		type: "task.started",
		baseCommit: base.commit,
		baseBranch,
		maxAgentRuns: bound
	});
	return plan ? convene(task, "architect", [policy.architect]) : begin$1(task);
}
function afterSeatRan(task, panel, { by, result }) {
	const seat = panel.seats.find(({ run }) => run === by.run);
	return seat ? afterRun(task, panel, seat, result) : task;
}
/** The worker and the architect go on from the person's commit. Judging starts again on it. */
function afterPersonCommitted(task) {
	const { step } = task;
	return step.kind === "agents" && step.panel.role !== "reviewer" ? goTo(task, step) : judge(task);
}
function afterStuck(task, stuck) {
	if (task.step.kind === "prepare") return end(task, "failed", stuck.detail);
	return task.step.kind === "agents" || task.step.kind === "check" ? block(task, stuck.detail) : afterSync(task, stuck);
}
function afterSync(task, news) {
	const { step, held } = task;
	if (step.kind === "finish") return afterFinishing(task, step, news);
	if (step.kind === "verify" && held) return afterVerifying(task, step, held.hold, news);
	if (news?.kind === "merged") return endAsMerged(task, news.commit);
	return held ? awaitDecision(remind(task, held.hold)) : beforeHold(task, stepOf(step, "open").cause, news);
}
function beforeHold(task, cause, news) {
	if (!news) return openHold(task, cause);
	if (news.kind === "ahead") return cause.reason === "approval" ? judge(adoptCommit(task, news)) : openHold(task, cause);
	if (cause.reason === "budget" || cause.reason === "agent_failed" || cause.reason === "approval") return openHold(task, {
		reason: "blocked",
		detail: `${news.detail}\n${cause.detail}`,
		retry: cause.retry ?? task.step
	});
	return openHold(task, {
		...cause,
		detail: [.../* @__PURE__ */ new Set([cause.detail, news.detail])].join("\n")
	});
}
function afterFinishing(task, step, news) {
	const ending = finalEnding(task, step, news);
	return goTo(emit(task, {
		type: "task.ended",
		...ending
	}), {
		kind: "done",
		endedAtMs: task.nowMs,
		...ending
	});
}
/** The last look at the branch may have something to add. */
function finalEnding(task, { status, outcome }, news) {
	if (news?.kind === "merged" && (status === "needs_work" || status === "failed")) return mergedEnding(task, news.commit);
	if (news?.kind === "ahead" && status === "approved") return {
		status,
		outcome: `${outcome} The branch has since moved on to ${shortCommit(news.head.commit)}, which is not approved.`
	};
	return {
		status,
		outcome: news && "detail" in news && !outcome.includes(news.detail) ? `${outcome} ${news.detail}` : outcome
	};
}
// workflows/journal.ts
/** The workflow's one piece of state. It applies the rules, and sends their events on without holding up the task. */
var Journal = class {
	task;
	outbox = [];
	eventBytes;
	/** Beyond this, the oldest events are archived. */
	roomForEvents = 2 * LIMITS.eventPageBytes;
	/** The signals that this run has received. */
	signalCount = 0;
	constructor(task) {
		this.task = task;
		this.eventBytes = jsonBytes(task.events);
		display(null, task);
	}
	record(happening) {
		const before = this.task;
		const task = advance(before, happening, Date.now());
		this.task = task;
		if (happening.kind === "signal") this.signalCount++;
		for (const event of task.events.slice(task.events.length - (task.seq - before.seq))) {
			this.eventBytes += jsonBytes(event);
			const flooded = event.type === "decision.refused" && this.outbox.length >= LIMITS.queuedRefusals;
			if (task.notifyOn.includes(event.type) && !flooded) this.outbox.push({
				event,
				task
			});
		}
		display(before, task);
	}
	startSending() {
		(async () => {
			for (;;) {
				await condition(() => this.hasUnsent());
				await (this.outbox[0] ? this.notify(this.outbox[0]) : this.archive());
			}
		})();
	}
	/** Resolves once a new run, or the result, can take over with nothing lost. */
	async sent() {
		while (this.hasUnsent()) await condition(() => !this.hasUnsent());
	}
	hasUnsent() {
		return this.outbox.length > 0 || this.eventBytes > this.roomForEvents && this.task.events.length > 1;
	}
	/** A workflow of its own delivers it, and goes on trying after the task has ended or continued as new. */
	async notify({ event, task }) {
		const { workflowId, firstExecutionRunId } = workflowInfo();
		const notification = {
			deliveryId: `${firstExecutionRunId}-${event.seq}`,
			event,
			state: stateOf(task)
		};
		await startChild(NOTIFICATION_WORKFLOW_TYPE, {
			workflowId: `${notificationIdPrefix(workflowId)}${notification.deliveryId}`,
			args: [notification],
			parentClosePolicy: ParentClosePolicy.ABANDON,
			staticSummary: escapeMarkdown(`${event.type} of ${workflowId}`)
		}).catch((error) => {
			if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
		});
		this.outbox.shift();
	}
	/** Moves the oldest events into the history. The newest always stays, so a reader can tell what it lacks. */
	async archive() {
		const page = [];
		let bytes = 0;
		for (const event of this.task.events.slice(0, -1)) {
			if (bytes >= LIMITS.eventPageBytes) break;
			page.push(event);
			bytes += jsonBytes(event);
		}
		const throughSeq = page.at(-1)?.seq ?? 0;
		await quick(`archive events up to ${throughSeq}`, { forever: true }).archiveEvents(page);
		this.eventBytes -= bytes;
		this.record({
			kind: "archived",
			throughSeq
		});
	}
};
// workflows/rules/new-task.ts
function newTask(taskId, input, nowMs) {
	const { request, spec, plan, base, branch, policy, metadata, responsibleUserId, createdByUserId } = input;
	const nowhere = {
		commit: "",
		tree: ""
	};
	const head = {
		...nowhere,
		change: {
			files: 0,
			insertions: 0,
			deletions: 0
		},
		protectedPaths: [],
		touchedTests: []
	};
	return {
		nowMs,
		startedAtMs: nowMs,
		step: {
			kind: "prepare",
			input: {
				base,
				branch,
				policy
			},
			plan: plan ?? false
		},
		turn: 0,
		request,
		spec: spec || null,
		metadata: metadata ?? {},
		responsibleUserId: responsibleUserId ?? null,
		createdByUserId: createdByUserId ?? null,
		policy: resolvePolicy(policy),
		hasChecks: false,
		notifyOn: [],
		maxAgentRuns: 0,
		position: {
			taskId,
			baseBranch: null,
			base: nowhere,
			head,
			commits: [],
			protect: []
		},
		phase: "initial",
		round: 0,
		rounds: 0,
		roundStart: "",
		startOver: false,
		changesRequestedCount: 0,
		stallsInARow: 0,
		rejectedTrees: {},
		changesAskedAt: null,
		unchangedSinceRequest: false,
		checks: null,
		waived: null,
		passes: [],
		rejectedBy: null,
		decidingStage: null,
		seen: [],
		findings: [],
		followUps: [],
		findingCount: 0,
		attempts: [],
		reviewStands: false,
		approvingReview: null,
		workerSummary: null,
		rootCause: null,
		comments: [],
		held: null,
		holdCount: 0,
		waitedMs: 0,
		receipts: [],
		runCount: 0,
		usage: NO_USAGE,
		budgetUsed: NO_USAGE,
		seq: 0,
		events: []
	};
}
// workflows/rules/briefs.ts
/** Exactly the context that a role is given in the task's phase. */
function briefFor(task, role, { run, agent, complaint }) {
	const { position, phase, round, request, spec, comments, findings } = task;
	const common = {
		position,
		run,
		agent,
		stage: stageName(task),
		phase,
		round,
		request,
		spec,
		comments,
		complaint,
		findings
	};
	switch (role) {
		case "worker": {
			const attempts = attemptsForWorker(task).map(withoutNotes);
			const source = attempts.at(-1)?.review.source;
			const alone = phase !== "deep" && round > 0 && (source === "checks" || source === "protect");
			return {
				...common,
				role,
				attempts,
				findings: alone ? [] : findings,
				startOver: task.startOver
			};
		}
		case "reviewer": return {
			...common,
			role,
			seen: lastSeen(task),
			workerSummary: task.workerSummary,
			followUps: task.followUps,
			unchangedSinceRequest: task.unchangedSinceRequest,
			reviewers: pendingStage(task)?.reviewers?.length ?? 1
		};
		case "architect": return {
			...common,
			role,
			attempts: task.attempts.map(withoutNotes)
		};
	}
}
function attemptsForWorker({ phase, attempts, reviewStands }) {
	if (phase === "deep") return attempts.filter((attempt) => !attempt.outdated);
	return reviewStands ? attempts.slice(-1) : [];
}
function withoutNotes(attempt) {
	const findings = attempt.review.findings.filter((finding) => finding.severity === "blocker");
	return {
		...attempt,
		review: {
			...attempt.review,
			findings
		}
	};
}
// workflows/steps.ts
/** Temporal takes 4 MB in one message, and the activities that start together travel in one. */
const TOGETHER_BYTES = 1048576;
/** Takes the task's current step, and records what comes of it. If the task moves on meanwhile, the step is stopped. */
async function takeStep(journal) {
	const { turn } = journal.task;
	const scope = new CancellationScope();
	const settle = async (effect) => {
		try {
			const outcome = await scope.run(effect);
			if (scope.consideredCancelled && journal.task.turn === turn && outcome.kind === "ran" && outcome.result.kind === "failed") return;
			journal.record({
				kind: "outcome",
				turn,
				outcome
			});
		} catch (error) {
			if (isCancellation(error)) return;
			if (!(error instanceof ActivityFailure)) throw error;
			if (scope.consideredCancelled || error.cause?.type === "Format1Step") return;
			const detail = `No worker could finish the step: ${oneLine(rootCause(error) ?? error.message, 500)}`;
			journal.record({
				kind: "outcome",
				turn,
				outcome: {
					kind: "stuck",
					detail
				}
			});
		}
	};
	const effects = Promise.all(effectsOf(journal.task).map(settle));
	await Promise.race([effects, condition(() => journal.task.turn !== turn || mustGiveWay(journal))]);
	scope.cancel();
	await effects;
}
function effectsOf(task) {
	const { step, position, phase, round } = task;
	switch (step.kind) {
		case "prepare": return [() => quick("find the base, read the policy").prepare(position.taskId, step.input)];
		case "agents": return agentRuns(task, step.panel);
		case "wait": return [() => sleepUntil(step.untilMs, step.why)];
		case "check": return [() => slow(`${describeRound(task)}, checks`).runChecks({
			position,
			stage: stageName(task),
			phase,
			round
		})];
		case "open": return [() => quick(`update the branch for hold ${task.holdCount + 1}`).syncBranch(position)];
		case "hold": return [() => sleepUntil(step.remindAtMs, `hold ${task.holdCount} waits for a decision; next reminder`)];
		case "remind": return [() => quick("look for a merge before reminding").syncBranch(position)];
		case "verify": return [() => quick("see that the branch is at the approved commit").syncBranch(position)];
		case "finish": return [() => quick(`end as ${step.status}, remove the checkouts`).finish(position, step.status !== "merged")];
		case "done": return [];
		default: return unreachable(step);
	}
}
function agentRuns(task, { role, seats }) {
	const briefs = seats.filter((seat) => seat.state.kind === "running").map((seat) => briefFor(task, role, seat));
	const tooLarge = briefs.length > 1 && jsonBytes(briefs) > TOGETHER_BYTES;
	let inLine = Promise.resolve();
	return briefs.map((brief, index) => async () => {
		if (tooLarge && index > 0) {
			inLine = inLine.then(() => sleep(1, { summary: "start large reviews one by one" }));
			await inLine;
		}
		const result = await slow(describeRun(brief)).runAgent(brief);
		return "usage" in result ? {
			kind: "ran",
			by: {
				run: brief.run,
				role,
				agent: brief.agent
			},
			result
		} : result;
	});
}
function describeRun(brief) {
	switch (brief.role) {
		case "worker": return `${describeRound(brief)}, ${brief.agent}`;
		case "reviewer": return `round ${brief.round}, ${oneLine(brief.stage, 24)}, ${brief.agent}`;
		case "architect": return `${brief.phase === "respec" ? "rewrite" : "write"} the spec, ${brief.agent}`;
	}
}
async function sleepUntil(atMs, summary) {
	if (atMs > Date.now()) await sleep(atMs - Date.now(), { summary });
	return { kind: "slept" };
}
// workflows/review-loop.ts
/** The loop. The rules name the next step, this takes it, and what came of it goes back to the rules. */
async function reviewLoop(input, handover) {
	if (workflowInfo().cronSchedule) throw invalidInput("a task cannot have a cron schedule");
	const journal = new Journal(takeOver(handover) ?? begin(input));
	listen(journal);
	return await CancellationScope.nonCancellable(async () => {
		journal.startSending();
		while (journal.task.step.kind !== "done") {
			await handOverIfDue(journal);
			await takeStep(journal);
		}
		await journal.sent();
		return {
			...stateOf(journal.task),
			events: [...journal.task.events]
		};
	});
}
function begin(input) {
	const parsed = workflowStartSchema.safeParse({
		id: workflowInfo().workflowId,
		input
	});
	if (!parsed.success) throw invalidInput(describeIssues(parsed.error));
	return newTask(parsed.data.id, parsed.data.input, Date.now());
}
/** Any other kind of error would leave the workflow hanging. */
function invalidInput(message) {
	return ApplicationFailure.nonRetryable(message, "InvalidInput");
}
/** Handlers are synchronous and set before the first await, so no signal is ever buffered for later. */
function listen(journal) {
	setHandler(stateQuery, () => stateOf(journal.task));
	setHandler(eventsQuery, (afterSeq) => journal.task.events.filter((event) => event.seq > (afterSeq ?? 0)));
	setHandler(receiptQuery, (requestId) => receiptOf(journal.task, requestId));
	const receive = (name, payload) => journal.record({
		kind: "signal",
		name,
		payload
	});
	setHandler(bundleSignal, (names, ...payloads) => {
		for (const [index, name] of names.entries()) receive(name, payloads[index]);
	});
	setDefaultSignalHandler(receive);
	for (const name of Object.keys(decisionSchemas)) setHandler(defineSignal(name), (payload) => receive(name, payload));
	CancellationScope.current().cancelRequested.catch(() => journal.record({ kind: "cancelled" }));
}
export { reviewLoop };
