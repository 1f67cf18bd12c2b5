import type { VNode } from 'preact';
import { useLocation, useSearch } from 'wouter-preact';
import { withQuery } from '../api.js';
import { Select } from '../parts/parts.js';
import { PHASES, STATUSES } from '../words.js';

type Query = Record<string, string | undefined>;

/** The address's query, and a way to change it. Any change goes back to the first page. */
export function useQuery(): [Query, (changes: Query) => void] {
  const [path, navigate] = useLocation();
  // The hook's own value is decoded once already.
  useSearch();
  const query: Query = Object.fromEntries(new URLSearchParams(location.search));
  return [query, (changes) => navigate(withQuery(path, { ...query, cursor: undefined, ...changes }))];
}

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
        options={[['', 'Any'], ...Object.entries(PHASES)]}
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
