import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  createServer,
  type Http2Server,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import { bearsKey } from '../../../host/access/key.js';

const UNAVAILABLE = 14;
const UNAUTHENTICATED = 16;
const NO_KEY = "lastword's embedded server needs its API key, which its owner finds with: lastword up --json";

/** Node's defaults would stop a message every 64 KB, and refuse calls beyond 10 MB on a connection. */
const WINDOW_BYTES = 8 * 2 ** 20;
const ROOMY = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 1024 };

const statusOf = (code: number, message: string): OutgoingHttpHeaders => ({
  'grpc-status': code,
  'grpc-message': message,
});

/** Passes on the gRPC calls that bear the key, each client's on a connection of its own. */
export function grpcGate(key: string, temporalPort: () => number): Http2Server {
  return createServer(ROOMY).on('session', (session) => {
    let upstream: ClientHttp2Session | undefined;
    const reach = (): ClientHttp2Session => {
      // Temporal closes a connection when it is five minutes old.
      if (upstream && !upstream.closed && !upstream.destroyed) return upstream;
      upstream = connect(`http://127.0.0.1:${temporalPort()}`, ROOMY, (opened) =>
        opened.setLocalWindowSize(WINDOW_BYTES),
      );
      // Each call hears of it too.
      return upstream.on('error', () => {});
    };
    session.setLocalWindowSize(WINDOW_BYTES);
    session.on('close', () => upstream?.destroy());
    session.on('stream', (call, headers) => {
      call.on('error', () => {});
      if (!bearsKey(headers, key)) return refuse(call, statusOf(UNAUTHENTICATED, NO_KEY));
      const { authorization: _, ...rest } = headers;
      try {
        relay(call, reach().request(rest));
      } catch (error) {
        refuse(call, statusOf(UNAVAILABLE, encodeURI(String(error))));
      }
    });
  });
}

const isOpen = (call: ServerHttp2Stream): boolean => !call.closed && !call.destroyed;

function refuse(call: ServerHttp2Stream, status: OutgoingHttpHeaders): void {
  if (isOpen(call)) call.resume().respond({ 'content-type': 'application/grpc', ...status }, { endStream: true });
}

function relay(call: ServerHttp2Stream, upstream: ClientHttp2Stream): void {
  let trailers: IncomingHttpHeaders | OutgoingHttpHeaders = statusOf(UNAVAILABLE, 'Temporal did not answer');
  upstream.on('error', () => {});
  upstream.on('trailers', (given) => {
    trailers = given;
  });
  upstream.on('response', (headers, flags) => {
    if (!isOpen(call)) return;
    // An error comes as headers alone.
    const endStream = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
    call.respond(headers, { endStream, waitForTrailers: !endStream });
    if (endStream) upstream.resume();
    else upstream.pipe(call);
  });
  upstream.on('close', () => {
    if (!call.headersSent) refuse(call, trailers);
    else if (!upstream.readableEnded) call.end();
  });
  call.on('wantTrailers', () => call.sendTrailers(trailers));
  // Temporal must hear that a poll was given up, or it would hand a task to nobody.
  call.on('close', () => upstream.close(constants.NGHTTP2_CANCEL));
  call.pipe(upstream);
}
