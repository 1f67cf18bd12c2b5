import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { printable } from '../../../text/escaping.js';
import { useTitle } from '../hooks.js';
import { Empty } from '../parts/parts.js';

export function NotFound({ why }: { why: string }): VNode {
  useTitle('Nothing to show');
  return (
    <div class="page narrow">
      <h1 class="unseen">Nothing to show</h1>
      <Empty icon="alert" title={printable(why)}>
        <Link href="/tasks" class="button">
          See all tasks
        </Link>
      </Empty>
    </div>
  );
}
