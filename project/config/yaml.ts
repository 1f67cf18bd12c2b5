import { isAlias, isScalar, LineCounter, parseDocument, visit } from 'yaml';

/** Pasting from a web page turns the spaces that YAML counts into non-breaking ones. */
const LAYOUT = /^[ \u00a0-]*(\w+:[ \u00a0]+)?/gm;
/** A configuration that was copied whole from a chat or a README comes in its Markdown fence. */
const FENCE = /^```\w*$/gm;

/** Every value comes back as the text that was written, or null: `1.10` and `007` may well not be numbers. */
export function parseYaml(written: string): unknown {
  const text = (written.startsWith('```') ? written.replace(FENCE, '') : written).replace(LAYOUT, (layout) =>
    layout.replaceAll('\u00a0', ' '),
  );
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { logLevel: 'error', merge: true, lineCounter });
  // The rest of the message quotes the file, which may hold a secret.
  if (document.errors[0]) throw new Error(document.errors[0].message.replace(/:?\n[\s\S]*/, ''));

  visit(document, {
    Node(_, node) {
      // YAML would take the `!` of `! grep TODO` for a tag and drop it, and the check would mean the opposite.
      const sign = isAlias(node) ? !node.resolve(document) && '*' : /^!/.exec(node.tag ?? '')?.[0];
      const { line } = lineCounter.linePos(node.range?.[0] ?? 0);
      if (sign) throw new Error(`a value that starts with "${sign}" must be in quotes, at line ${line}`);
      if (isScalar(node) && ['number', 'boolean'].includes(typeof node.value)) node.value = node.source;
    },
  });
  return document.toJS();
}
