import type { z } from 'zod';
import { toDotPath } from 'zod/v4/core';
import { oneLine } from './shortening.js';

/** Names each bad field and the rule that it broke. */
export function describeIssues(error: z.ZodError): string {
  const lines = error.issues.slice(0, 5).map((issue) => {
    const at = (...path: PropertyKey[]): string => oneLine(toDotPath([...issue.path, ...path]));
    if (issue.code === 'unrecognized_keys')
      return `${issue.keys
        .slice(0, 5)
        .map((key) => at(key))
        .join(', ')}: unknown key`;
    const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    return issue.path.length > 0 ? `${at()}: ${message}` : message;
  });
  return lines.join('; ');
}
