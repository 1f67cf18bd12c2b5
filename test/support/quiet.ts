import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';

// No test may meet the Temporal, the git settings or the lessons of whoever runs it.
for (const name of Object.keys(process.env)) {
  if (/^(TEMPORAL_|LASTWORD_|GIT_)/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  TEMPORAL_CONFIG_FILE: '/nonexistent/temporal.toml',
  XDG_CONFIG_HOME: '/dev/null/none',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  NO_COLOR: '1',
});

// This file runs before each test file, also where those share a process.
globalThis.quietRuntime ??= Runtime.install({
  logger: new DefaultLogger(process.env.TEST_LOG_LEVEL ?? 'ERROR'),
  telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'ERROR' }), forward: {} } },
});
