import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useTask } from '../context.js';

/** A comment on a line. It is part of the draft from its first letter, so there is nothing to save. */
export function LineCommentBox({ commentKey }: { commentKey: string }): VNode | null {
  const { draft, edit } = useTask();
  const box = useRef<HTMLTextAreaElement>(null);
  const comment = draft.lines.find(({ key }) => key === commentKey);
  useLayoutEffect(() => {
    if (!comment?.text) box.current?.focus();
  }, []);
  if (!comment) return null;

  const write = (text: string): void =>
    edit({ lines: draft.lines.map((other) => (other === comment ? { ...comment, text } : other)) });
  const remove = (): void => {
    box.current?.closest('.line')?.querySelector('button')?.focus();
    edit({ lines: draft.lines.filter((other) => other !== comment) });
  };
  return (
    <div class="line-comment">
      <textarea
        ref={box}
        rows={2}
        aria-label={`Your comment on line ${comment.line}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={({ key }) => key === 'Escape' && !comment.text && remove()}
      />
      <p class="spread">
        <small>It is sent with your decision.</small>
        <button type="button" class="link" onClick={remove}>
          Remove
        </button>
      </p>
    </div>
  );
}
