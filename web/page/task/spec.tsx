import type { VNode } from 'preact';
import { Prose } from '../parts/markdown.js';
import { Empty } from '../parts/parts.js';
import { useTask } from './context.js';

export function Spec(): VNode {
  const { request, spec, rootCause, title, description } = useTask().state;
  return (
    <>
      <Prose title="Request" text={request} />
      {spec ? (
        <Prose title="Spec" text={spec} />
      ) : (
        <Empty icon="tray" title="There is no spec">
          <p>The worker goes by the request alone.</p>
        </Empty>
      )}
      <Prose title="Why the spec was rewritten" text={rootCause} />
      <Prose title="The worker's description of the change" text={[title, description].filter(Boolean).join('\n\n')} />
    </>
  );
}
