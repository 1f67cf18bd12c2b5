import type { VNode } from 'preact';
import { useQuery } from '../hooks.js';
import { Select } from '../parts/fields.js';
import { PHASE_LABELS, STATUSES } from '../words.js';

export function Since(): VNode {
  const [{ since = '' }, change] = useQuery();
  const options = Object.entries({
    '': 'At any time',
    '24h': 'In the last day',
    '7d': 'In the last week',
    '30d': 'In the last 30 days',
  });
  return <Select label="Started" value={since} options={options} onValue={(value) => change({ since: value })} />;
}

export function Filters(): VNode {
  const [{ status = '', phase = '', assignee = '' }, change] = useQuery();
  const statuses = Object.entries(STATUSES).map(([value, { label }]): [string, string] => [value, label]);
  return (
    <search class="filters">
      <Select
        label="Status"
        value={status}
        options={[['', 'Any'], ...statuses]}
        onValue={(value) => change({ status: value })}
      />
      <Select
        label="Phase"
        value={phase}
        options={[['', 'Any'], ...PHASE_LABELS]}
        onValue={(value) => change({ phase: value })}
      />
      <Since />
      <div class="field">
        <label for="assignee">Waits for</label>
        <input
          key={assignee}
          id="assignee"
          placeholder="Anyone"
          autocapitalize="none"
          defaultValue={assignee}
          onChange={(event) => change({ assignee: event.currentTarget.value.trim() })}
        />
      </div>
    </search>
  );
}
