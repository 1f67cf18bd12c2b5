import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratch } from '../support/repository.ts';

const UNAUTHENTICATED = 16;
const PERMISSION_DENIED = 7;
const SERVER_NAME = 'temporal.test';

/** A TLS front on loopback for the Temporal at `target`. It wants `apiKey`, and refuses the calls that match `forbidden`. */
export async function gateway(target, { apiKey, forbidden }) {
  const dir = scratch();
  const [key, cert] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${SERVER_NAME} -addext subjectAltName=DNS:${SERVER_NAME} -addext basicConstraints=critical,CA:FALSE`;
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });

  const upstream = connect(`http://${target}`).on('error', () => {});
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    const refuse = (code, message) =>
      stream
        .resume()
        .respond(
          { 'content-type': 'application/grpc', 'grpc-status': code, 'grpc-message': message },
          { endStream: true },
        );
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(UNAUTHENTICATED, 'wrong API key');
    if (forbidden?.test(headers[':path'])) return refuse(PERMISSION_DENIED, 'not allowed');
    relay(stream, upstream.request({ ...headers, ':scheme': 'http' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    upstream.destroy();
  });
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
    TEMPORAL_API_KEY: apiKey,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: SERVER_NAME,
  };
}

/** gRPC gives its status in the trailers or, when there is no body, in the headers. */
function relay(stream, call) {
  let trailers = {};
  stream.on('close', () => call.close()).pipe(call);
  stream.on('wantTrailers', () => stream.sendTrailers(trailers));
  call.on('error', () => stream.close());
  call.on('trailers', (given) => {
    trailers = given;
  });
  call.on('response', (headers) => {
    if (stream.closed || stream.destroyed) return;
    const hasBody = !('grpc-status' in headers);
    stream.respond(headers, { endStream: !hasBody, waitForTrailers: hasBody });
    if (hasBody) call.pipe(stream);
    else call.resume();
  });
}
