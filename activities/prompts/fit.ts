import { joinParts, keepInFile, type Part } from './parts.js';

/** Codex refuses a prompt of more than 1,048,576 characters. */
const PROMPT_LENGTH = 1_000_000;

/**
 * Joins a prompt's sections. While they are too long, the longest that is not `kept` moves to a file, and its
 * heading stays to say where. A section moves whole, so that no fence is left open.
 */
export async function fitPrompt(parts: Part[], kept: Part[], scratchDir: string): Promise<string> {
  const sections = parts.filter((part) => typeof part === 'string');
  const prompt = (): string => `${joinParts(...sections)}\n`;
  const longestFirst = [...sections.entries()]
    .filter(([, text]) => !kept.includes(text))
    .sort(([, a], [, b]) => b.length - a.length);
  for (const [index, text] of longestFirst) {
    if (prompt().length <= PROMPT_LENGTH) break;
    const file = await keepInFile(scratchDir, `section-${index}.md`, text);
    sections[index] = joinParts(
      text.split('\n', 1)[0],
      `This section's ${text.length} characters do not fit in the prompt, and count as much as the rest. Read them first, in the file ${file}`,
    );
  }
  return prompt();
}
