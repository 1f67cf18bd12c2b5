import type { z } from 'zod';
import { toDotPath } from 'zod/v4/core';
import { oneLine } from './shortening.js';

const MOST_NAMED = 5;

/** Names each bad field and the rule that it broke. */
export function describeIssues(error: z.ZodError): string {
  return error.issues.slice(0, MOST_NAMED).map(describeIssue).join('; ');
}

function describeIssue(issue: z.core.$ZodIssue): string | undefined {
  const at = (...path: PropertyKey[]): string => oneLine(toDotPath([...issue.path, ...path]));
  if (issue.code === 'unrecognized_keys') {
    const keys = issue.keys.slice(0, MOST_NAMED).map((key) => at(key));
    return `${keys.join(', ')}: unknown key`;
  }
  const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
  return issue.path.length > 0 ? `${at()}: ${message}` : message;
}
