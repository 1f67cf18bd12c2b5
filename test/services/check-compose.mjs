// Reads the output of `docker-compose config --format json`, and checks what docs/operating.md says of the file.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { json } from 'node:stream/consumers';

const { services, volumes, networks } = await json(process.stdin);
for (const [name, { image, ports = [], healthcheck, restart, command }] of Object.entries(services)) {
  assert.match(image, /:\d+\.\d+/, `${name}: the image must be pinned`);
  for (const port of ports) assert.equal(port.host_ip, '127.0.0.1', `${name}: ports must be on loopback`);
  if (name !== 'gate')
    assert.deepEqual(
      [ports, Object.keys(services[name].networks)],
      [[], ['default']],
      `${name}: must be behind the gate`,
    );
  if (restart === 'no') execFileSync('sh', ['-n'], { input: command[0].replaceAll('$$', '$') });
  else assert.ok(healthcheck?.test, `${name}: needs a health check`);
}
const { internal, driver_opts: options } = networks.default;
assert.ok(internal && options['com.docker.network.bridge.inhibit_ipv4'], 'the host must have no way into the network');
assert.ok(services.postgres.volumes[0].source in volumes, 'the database must be on a named volume');
const { postgres, schemas, temporal, ui } = services;
for (const password of [
  postgres.environment.POSTGRES_PASSWORD,
  schemas.environment.PGPASSWORD,
  temporal.environment.PGPASSWORD,
])
  assert.equal(password, process.env.POSTGRES_PASSWORD, 'the password must arrive as it was given');
assert.ok(!temporal.environment.POSTGRES_PWD && !schemas.environment.SQL_PASSWORD, 'these would override PGPASSWORD');
assert.equal(ui.environment.TEMPORAL_CSRF_COOKIE_INSECURE, 'true', 'Safari must be able to signal');
console.log(`The compose file is valid: ${Object.keys(services).join(', ')}`);
