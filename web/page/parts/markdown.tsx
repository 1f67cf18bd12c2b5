import { type ComponentChild, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { printable } from '../../../text/escaping.js';
import { type Token, tokensOf } from './markdown-tokens.js';
import { Output, Section } from './parts.js';

function leafOf({ type, content, children, info }: Token): ComponentChild {
  if (type === 'inline') return nodesOf(children ?? []);
  if (type === 'fence' || type === 'code_block')
    return (
      <>
        {info.trim() && <small class="quiet">{info}</small>}
        <Output text={content.trimEnd()} />
      </>
    );
  if (type === 'code_inline') return <code>{content}</code>;
  if (type === 'softbreak' || type === 'hardbreak') return <br />;
  // An entity can spell a character that reorders text.
  return type === 'hr' ? <hr /> : printable(content);
}

function elementOf(token: Token, children: ComponentChild[]): ComponentChild {
  const { tag, hidden } = token;
  const attribute = (name: string): string => String(token.attrGet(name) ?? '');
  if (hidden) return children;
  if (tag === 'a')
    return (
      <>
        <a href={attribute('href')} target="_blank" rel="noopener noreferrer">
          {children.flat().some(Boolean) ? children : attribute('href')}
        </a>
        {attribute('title') && ` (${printable(attribute('title'))})`}
      </>
    );
  if (tag === 'ol') return <ol start={Number(attribute('start') || 1)}>{children}</ol>;
  // The text's headings come under the page's own.
  return /^h\d$/.test(tag) ? <h3 class={tag}>{children}</h3> : h(tag, null, children);
}

/** Builds elements from the parser's tokens, so no string is ever read as HTML. */
function nodesOf(tokens: Token[]): ComponentChild[] {
  const root: ComponentChild[] = [];
  const open: { token: Token; children: ComponentChild[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      (open.at(-1)?.children ?? root).push(closed ? elementOf(closed.token, closed.children) : leafOf(token));
    }
  }
  return root;
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="prose">{nodesOf(tokensOf(printable(text)))}</div>, [text]);
}

/** A section of Markdown, if there is any. */
export function Prose({ title, text }: { title: string; text: string | null }): VNode | null {
  return text ? (
    <Section title={title}>
      <div class="card padded">
        <Markdown text={text} />
      </div>
    </Section>
  ) : null;
}
