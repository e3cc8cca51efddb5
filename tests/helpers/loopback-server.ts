import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestContext } from 'vitest';

/** Starts an HTTP server on 127.0.0.1 that counts its connections and closes with the test. */
export async function startLoopbackServer(context: TestContext, listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  context.onTestFinished(() => server.close().closeAllConnections());
  let connectionCount = 0;
  await once(
    server.on('connection', () => connectionCount++),
    'listening',
  );
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}/`, getConnectionCount: () => connectionCount };
}
