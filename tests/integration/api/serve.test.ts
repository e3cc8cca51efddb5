import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { createTempDirectory } from '../../helpers/files';
import { startLoopbackServer } from '../../helpers/loopback-server';
import { startCommand } from '../../helpers/background-command';

async function startServer(context: TestContext, ...args: string[]) {
  const command = await startCommand(context, ['serve', ...args]);
  const { port, searchParams } = new URL(command.line);

  /** Returns the status code. Unlike `fetch`, sends `path` and the Host header unmodified. */
  async function getStatus(path: string, headers = {}, method = 'GET') {
    const clientRequest = request({
      host: '127.0.0.1',
      port,
      path,
      headers,
      method,
      agent: false,
    }).end();
    const [response] = (await once(clientRequest, 'response')) as [IncomingMessage];
    clientRequest.destroy();
    return response.statusCode;
  }

  return { ...command, port, token: searchParams.get('token')!, getStatus };
}

test('the URL that serve prints loads the page and the API, and sets no cookie', async (context) => {
  const { line, token, stop } = await startServer(context);
  expect(line).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  expect((await fetch(line, { redirect: 'manual' })).headers.has('Set-Cookie')).toBe(false);
  const response = await fetch(line);
  expect(new URL(response.url).pathname).toBe(`/${token}/`);
  expect(response.headers.get('Content-Security-Policy')).toContain("default-src 'none'");
  const scriptPath = /src="([^"]+)"/.exec(await response.text())![1];
  expect((await fetch(new URL(scriptPath, response.url))).headers.get('Content-Type')).toContain(
    'javascript',
  );
  expect(await (await fetch(new URL('api/recent', response.url))).json()).toEqual([]);
  expect((await startServer(context)).token).not.toBe(token);
  if (process.platform !== 'win32') expect(await stop()).toBe(0);
});

test('serve responds with 401 to a missing or invalid token', async (context) => {
  const { token, getStatus } = await startServer(context);
  const invalidTokens = [
    token.slice(1),
    `${token}0`,
    'f'.repeat(48),
    encodeURIComponent('é'.repeat(48)),
  ];
  const paths = invalidTokens.flatMap((invalidToken) => [
    `/?token=${invalidToken}`,
    `/${invalidToken}/api/recent`,
  ]);
  for (const path of ['/', '/api/recent', '//api/recent', `/${token}/../api/recent`, ...paths]) {
    expect(await getStatus(path), path).toBe(401);
  }
});

test('serve responds with 403 to a foreign Host or Origin, and accepts a forwarded port', async (context) => {
  const { port, token, getStatus } = await startServer(context);
  const path = `/${token}/api/recent`;
  for (const Host of [`other.test:${port}`, `localhost.other.test:${port}`, '127.0.0.1.test']) {
    expect(await getStatus(path, { Host }), Host).toBe(403);
  }
  for (const Origin of ['http://other.test', 'null', `http://127.0.0.1:${Number(port) + 1}`]) {
    expect(await getStatus(path, { Origin }), Origin).toBe(403);
  }
  expect(await getStatus(path, { Host: 'localhost:9000', Origin: 'http://localhost:9000' })).toBe(
    200,
  );
});

test('serve responds with 404 to a file outside the page’s assets, and with 413 to an oversized body', async (context) => {
  const { token, getStatus } = await startServer(context);
  for (const path of ['assets/..%2f..%2fmain%2fcli.js', 'assets/..%5cindex.html', 'main/cli.js']) {
    expect(await getStatus(`/${token}/${path}`), path).toBe(404);
  }
  expect(await getStatus(`/${token}/api/recent`, { 'Content-Length': 2 ** 30 }, 'POST')).toBe(413);
});

test('with a data argument, the printed URL redirects to its project', async (context) => {
  const { line } = await startCommand(context, ['serve', 'sample:mnist', '--json']);
  const { url } = JSON.parse(line);
  const location = (await fetch(url, { redirect: 'manual' })).headers.get('Location')!;
  const [project] = await (await fetch(new URL('api/recent', new URL(location, url)))).json();
  expect(new URL(location, url).hash).toBe(`#/project/${project.id}`);
  const response = await fetch(
    new URL(`api/projects/${project.id}/labels/keys`, new URL(location, url)),
    {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Origin: new URL(url).origin },
      body: JSON.stringify({}),
    },
  );
  expect(new Int32Array(await response.arrayBuffer())).toHaveLength(70_000);
});

test('serve exits with a one-line error for a port in use, an invalid port or missing data', async (context) => {
  const { port } = await startLoopbackServer(context, () => {});
  const cases = [
    [['--port', String(port)], `Port ${port} is already in use`],
    [['--port', '70000'], /port/i],
    [[join(createTempDirectory(), 'absent')], 'absent'],
  ] as const;
  for (const [args, message] of cases) {
    const command = await startCommand(context, ['serve', ...args]);
    expect(await command.exitCode).toBe(2);
    expect(command.getStderr().trim().split('\n')).toEqual([expect.stringMatching(message)]);
  }
});
