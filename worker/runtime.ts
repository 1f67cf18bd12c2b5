import { DefaultLogger, type LogEntry, makeTelemetryFilterString, Runtime } from '@temporalio/worker';

function writeJson({ timestampNanos, level, message, meta }: LogEntry): void {
  const { taskToken: _, ...fields } = meta ?? {};
  const entry = { time: new Date(Number(timestampNanos / 1_000_000n)), level: level.toLowerCase(), message, ...fields };
  const plain = (_key: string, value: unknown): unknown =>
    value instanceof Error || typeof value === 'bigint' ? String(value) : value;
  process.stderr.write(`${JSON.stringify(entry, plain)}\n`);
}

/** For a process that is only a worker: logs as JSON lines on standard error, and Prometheus metrics if asked. */
export function installRuntime({ metrics }: { metrics?: string } = {}): Runtime {
  return Runtime.install({
    logger: new DefaultLogger('INFO', writeJson),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'WARN' }), forward: {} },
      ...(metrics && {
        metrics: { prometheus: { bindAddress: /^\d+$/.test(metrics) ? `127.0.0.1:${metrics}` : metrics } },
      }),
    },
  });
}

/** The first SIGTERM or SIGINT calls `drain`. A second exits at once, and the guardian ends the agents. */
export function drainOnSignal(drain: () => void): void {
  let draining = false;
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (draining) process.exit(1);
      draining = true;
      drain();
    });
  }
}
