import { DefaultLogger, type LogEntry, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { messageOf } from '../text/index.js';

function writeJson({ timestampNanos, level, message, meta }: LogEntry): void {
  const { taskToken: _, ...fields } = meta ?? {};
  const entry = { time: new Date(Number(timestampNanos / 1_000_000n)), level: level.toLowerCase(), message, ...fields };
  const plain = (_key: string, value: unknown): unknown =>
    value instanceof Error || typeof value === 'bigint' ? String(value) : value;
  process.stderr.write(`${JSON.stringify(entry, plain)}\n`);
}

/** For a process that is only a worker: logs as JSON lines on standard error, and Prometheus metrics if asked. */
export function installRuntime({ metrics }: { metrics?: string } = {}): Runtime {
  const bindAddress = metrics?.replace(/^(localhost:)?(?=\d+$)/, '127.0.0.1:');
  try {
    return Runtime.install({
      logger: new DefaultLogger('INFO', writeJson),
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'WARN' }), forward: {} },
        ...(bindAddress && { metrics: { prometheus: { bindAddress } } }),
      },
    });
  } catch (error) {
    if (!bindAddress) throw error;
    throw new Error(
      `--metrics: must be a free port, or an IP address and one, such as 0.0.0.0:9464 (${messageOf(error)})`,
    );
  }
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
