import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ChangeSize } from '../../../contract/index.js';
import { printable } from '../../../text/escaping.js';
import type { ApiError } from '../api.js';
import type { Tone } from '../words.js';

const ICONS = {
  check: 'M3 8.5l3.2 3.2L13 4.8',
  cross: 'M4 4l8 8M12 4l-8 8',
  dots: 'M3.5 8h.01M8 8h.01M12.5 8h.01',
  person: 'M8 7.5a2.5 2.5 0 100-5 2.5 2.5 0 000 5zM3 14c.4-2.6 2.4-4 5-4s4.6 1.4 5 4',
  alert: 'M8 1.8l6.5 11.7h-13zM8 6.5v3M8 11.5h.01',
  chevron: 'M6 3.5L10.5 8 6 12.5',
  plus: 'M8 3v10M3 8h10',
  tray: 'M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 2h3l1-2H14',
  steps: 'M1.5 13.5H6V9h4.5V4.5h4',
};
export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface Toned {
  tone: Tone;
  children: ComponentChildren;
}

export function Pill({ tone, children }: Toned): VNode {
  return <span class={`pill ${tone}`}>{children}</span>;
}

export function Notice({ tone, children, role }: Toned & { role?: 'alert' | 'status' }): VNode {
  return (
    <div class={`notice ${tone}`} role={role}>
      <Icon name={tone === 'good' ? 'check' : 'alert'} />
      <div>{children}</div>
    </div>
  );
}

/** Says why what is on the screen may be old, or why there is nothing. */
export function Trouble({ error }: { error?: ApiError }): VNode | null {
  if (!error) return null;
  return (
    <Notice tone={error.isFinal ? 'bad' : 'warn'} role="alert">
      {error.status === 0 && <strong>Offline. </strong>}
      {printable(error.message)} {!error.isFinal && <span>Trying again…</span>}
    </Notice>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty card">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading({ what }: { what: string }): VNode {
  return (
    <div class="loading card" role="status">
      <span class="unseen">Loading {what}…</span>
      <i />
      <i />
      <i />
    </div>
  );
}

/** Stands in for what has not arrived, or says why it has not. */
export function Awaited({ what, error }: { what: string; error?: ApiError }): VNode {
  return error ? <Trouble error={error} /> : <Loading what={what} />;
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section class="section">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** A program's output, which keeps its spaces. */
export function Output({ text }: { text: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <pre class="output" tabIndex={0}>
      {printable(text)}
    </pre>
  );
}

export function LineCounts({ insertions, deletions }: Omit<ChangeSize, 'files'>): VNode {
  return (
    <span class="counts">
      <span class="good">+{insertions.toLocaleString()}</span> <span class="bad">−{deletions.toLocaleString()}</span>
    </span>
  );
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat('en');

export function Ago({ time }: { time: string }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  const ms = Date.now() - Date.parse(time);
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? [];
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {unit && size ? relative.format(-Math.floor(ms / size), unit) : 'just now'}
    </time>
  );
}
