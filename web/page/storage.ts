// What people type is kept in the browser, so that it outlasts a reload and a sign-in.
import { useEffect, useState } from 'preact/hooks';

/** A decision on a task, or a new task. */
type Kind = 'draft' | 'new';

export const storageKey = (kind: Kind, ...names: string[]): string => `lastword-${kind} ${names.join(' ')}`;

/** All of that kind that this origin holds, by key. */
export function allStored<T>(kind: Kind): [key: string, value: T][] {
  return Object.entries<string>(localStorage)
    .filter(([key]) => key.startsWith(storageKey(kind)))
    .map(([key, json]) => [key, JSON.parse(json)]);
}

export function useStored<T extends object>(key: string, empty: T): [T, (change: (before: T) => T) => void] {
  const read = (): T => ({ ...empty, ...JSON.parse(localStorage.getItem(key) ?? '{}') });
  const [value, setValue] = useState(read);
  useEffect(() => {
    const follow = (event: StorageEvent): unknown => event.key === key && setValue(read);
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [key]);
  const update = (change: (before: T) => T): void =>
    setValue((before) => {
      const next = change(before);
      try {
        if (next === empty) localStorage.removeItem(key);
        else localStorage.setItem(key, JSON.stringify(next));
      } catch {
        // The storage is full. The text is still on the screen.
      }
      return next;
    });
  return [value, update];
}
