import { setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { bundleSignal } from './interceptors.js';

/** Gives `receive` every signal, whether it came alone or in a bundle. */
export function onEverySignal(receive: (name: string, payload?: unknown) => void): void {
  // Before the default handler, which would be given a bundle that came with the start.
  setHandler(bundleSignal, (names, ...payloads) => {
    for (const [index, name] of names.entries()) receive(name, payloads[index]);
  });
  setDefaultSignalHandler(receive);
}
