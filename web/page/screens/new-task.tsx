import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLocation } from 'wouter-preact';
import { printable } from '../../../text/escaping.js';
import type { Me } from '../../api/shapes.js';
import { asApiError, post } from '../api.js';
import { useTitle } from '../hooks.js';
import { Field, Select } from '../parts/fields.js';
import { Notice } from '../parts/parts.js';
import { storageKey, useStored } from '../storage.js';

const TEXTS = { request: '', spec: '', id: '', base: '', branch: '', after: '', responsibleUserId: '' };
const EMPTY = { ...TEXTS, strategy: '', plan: false, approvePlan: false, land: false };
export type Form = typeof EMPTY;

function inputOf({ strategy, plan, approvePlan, land, ...texts }: Form): object {
  const given = (fields: object): object => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  const trimmed = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text.trim()]));
  return { ...given({ ...trimmed, plan }), policy: given({ strategy, approvePlan, land }) };
}

export function NewTask({ me }: { me: Me }): VNode {
  useTitle('New task');
  const [, navigate] = useLocation();
  const [form, setForm] = useStored(storageKey('new', me.taskQueue, me.user), EMPTY);
  const [{ isSending, problem }, setStatus] = useState<{ isSending?: boolean; problem?: string }>({});
  const set = (changes: Partial<Form>): void => setForm((before) => ({ ...before, ...changes }));
  const text = (name: keyof typeof TEXTS | 'strategy') => ({
    value: form[name],
    onValue: (value: string) => set({ [name]: value }),
  });
  const tick = (name: 'plan' | 'approvePlan' | 'land', label: string): VNode => (
    <label class="tick">
      <input type="checkbox" checked={form[name]} onChange={(event) => set({ [name]: event.currentTarget.checked })} />
      {label}
    </label>
  );

  const start = async (event: Event): Promise<void> => {
    event.preventDefault();
    setStatus({ isSending: true });
    try {
      const { id } = await post<{ id: string }>('api/tasks', inputOf(form));
      setForm(() => EMPTY);
      navigate(`/tasks/${id}`);
    } catch (error) {
      setStatus({ problem: asApiError(error).message });
    }
  };

  const strategies = {
    '': 'As configured',
    escalate: 'Escalate: try harder in phases',
    standard: 'Standard: the same fix each round',
    handoff: 'Hand off: ask a person early',
  };
  return (
    <div class="page narrow">
      <h1>New task</h1>
      <form class="card padded stack" onSubmit={start}>
        <Field
          label="Request"
          hint="What should change, and how to tell that it is done. Markdown works."
          rows={7}
          required
          {...text('request')}
        />
        <div>
          {tick('plan', 'Have the architect write a spec first')}
          {me.isAdmin && tick('approvePlan', 'Hold the plan for approval before work starts')}
          {me.isAdmin && tick('land', 'Put it on the base branch once it is approved')}
        </div>
        <details class="more">
          <summary>More options</summary>
          <div class="stack">
            <Field label="Spec" hint="How to build it." rows={4} {...text('spec')} />
            <div class="columns">
              <Field
                label="Responsible person"
                hint="Who decides if it stops. Default: you."
                {...text('responsibleUserId')}
              />
              <Field label="Id" hint="Default: the request's first words." {...text('id')} />
              <Field label="Base" hint="The branch to start from." {...text('base')} />
              <Field label="Existing branch" hint="Work to review, in place of a first attempt." {...text('branch')} />
              <Field label="After" hint="The id of a task to wait for, and build on." {...text('after')} />
              {me.isAdmin && <Select label="Strategy" options={Object.entries(strategies)} {...text('strategy')} />}
            </div>
          </div>
        </details>
        {problem && (
          <Notice tone="bad" role="alert">
            {printable(problem)}
          </Notice>
        )}
        <div class="actions">
          <button type="submit" class="button primary busy" disabled={isSending}>
            {isSending ? 'Starting…' : 'Start the task'}
          </button>
        </div>
      </form>
    </div>
  );
}
