import { defineSignal, type WorkflowInterceptorsFactory } from '@temporalio/workflow';
import { WAKE_SIGNAL } from './migrations/format-1/wake.js';
import { payloadConverter } from './payload-converter.js';

/** Several signals as one: their names, then the payload of each. Only the interceptor below can make it. */
export const bundleSignal = defineSignal<[names: string[], ...payloads: unknown[]]>('__bundle');

/**
 * Bundles the signals that the SDK cannot be given as they are. It throws on a name that starts with `__temporal_`,
 * and the task would hang for good. And it takes so long over each that a backlog of thousands can pass its five
 * seconds for one activation, which ends the worker's process.
 */
export const interceptors: WorkflowInterceptorsFactory = () => ({
  internals: [
    {
      activate(input, next) {
        const { activation } = input;
        const signals = activation.jobs?.flatMap(({ signalWorkflow }) => signalWorkflow ?? []) ?? [];
        const [first] = signals;
        if (first && (signals.length > 1 || first.signalName?.startsWith('__'))) {
          const meant = signals.filter(({ signalName }) => signalName !== WAKE_SIGNAL);
          first.input = [
            payloadConverter.toPayload(meant.map(({ signalName }) => signalName)),
            ...meant.map((signal) => signal.input?.[0] ?? payloadConverter.toPayload(undefined)),
          ];
          first.signalName = bundleSignal.name;
          activation.jobs = activation.jobs?.filter(
            ({ signalWorkflow }) => !signalWorkflow || signalWorkflow === first,
          );
        }
        next(input);
      },
    },
  ],
});
