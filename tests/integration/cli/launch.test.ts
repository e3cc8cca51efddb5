import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test, type TestContext } from 'vitest';
import { findRuntime } from '@main/cli/launcher/launch-runtime';
import { createTempDirectory } from '../../helpers/files';
import { startLoopbackServer } from '../../helpers/loopback-server';
import { readCommandLine, listOpenPorts, listProcessTree } from '../../helpers/processes';
import { startCommand } from '../../helpers/background-command';
import { requireElectron, openWindow } from '../../helpers/window';
import { POLL_OPTIONS } from '../../helpers/window-api';

/** A placeholder `DISPLAY` for processes that never connect to it. */
const PLACEHOLDER_DISPLAY_ENV = { DISPLAY: 'unused' };

async function expectBrowser(context: TestContext, env: NodeJS.ProcessEnv, reason: string) {
  const command = await startCommand(context, [], env);
  expect((await fetch(command.line)).status).toBe(200);
  expect(command.getStderr().trim().split('\n')).toEqual([expect.stringContaining(reason)]);
}

describe.runIf(process.platform === 'linux')(
  'the launcher falls back to a browser and prints the reason in one line',
  () => {
    test('without a display', (context) =>
      expectBrowser(context, { DISPLAY: '', WAYLAND_DISPLAY: '' }, 'there is no display'));

    test('without Electron', (context) =>
      expectBrowser(
        context,
        { ...PLACEHOLDER_DISPLAY_ENV, ELECTRON_OVERRIDE_DIST_PATH: createTempDirectory() },
        'no Electron',
      ));

    test.for([
      [
        '[7:0101/120000.1:FATAL:setuid_sandbox_host.cc:166] The SUID sandbox helper binary',
        'sandbox',
      ],
      ['[7:0101/120000.1:ERROR:ozone_platform_x11.cc:249] Missing X server or $DISPLAY', 'display'],
      ['electron: error while loading shared libraries: libnss3.so: cannot open', 'libnss3.so'],
    ])('when Electron exits with "%s"', ([stderrLine, reason], context) => {
      const directory = createTempDirectory();
      writeFileSync(join(directory, 'electron'), `#!/bin/sh\necho '${stderrLine}' >&2\nexit 1\n`, {
        mode: 0o755,
      });
      return expectBrowser(
        context,
        { ...PLACEHOLDER_DISPLAY_ENV, ELECTRON_OVERRIDE_DIST_PATH: directory },
        reason,
      );
    });
  },
);

test.for<[string, RequestListener]>([
  ['is rejected', (_request, response) => response.writeHead(403).end()],
  ['times out', () => {}],
])(
  'the launcher reports a failure when the Electron download %s',
  async ([, listener], context) => {
    const mirror = await startLoopbackServer(context, listener);
    // Copy the package, since the installed one may already contain the binary.
    const root = createTempDirectory();
    const packageDirectory = join(root, 'electron');
    mkdirSync(packageDirectory);
    symlinkSync(resolve('node_modules'), join(root, 'node_modules'), 'junction');
    for (const name of ['install.js', 'package.json', 'checksums.json']) {
      copyFileSync(join('node_modules/electron', name), join(packageDirectory, name));
    }
    const env = {
      ...PLACEHOLDER_DISPLAY_ENV,
      ELECTRON_MIRROR: mirror.url,
      electron_config_cache: root,
    };
    expect(await findRuntime(env, packageDirectory)).toEqual({
      reason: 'Electron could not be downloaded',
    });
    expect(mirror.getConnectionCount()).toBeGreaterThan(0);
  },
);

test('the launcher exits with code 2 for missing data before opening a window', async (context) => {
  const command = await startCommand(context, [join(createTempDirectory(), 'absent')]);
  expect(await command.exitCode).toBe(2);
  expect(command.getStderr()).toContain('absent');
});

test('the launcher opens the window and stops without writing to stderr', async (context) => {
  requireElectron(context);
  const command = await startCommand(context, []);
  expect(command.line).toBe('Offdiag is open in its own window.');
  await command.stop();
  expect(command.getStderr()).toBe('');
});

test('a second launch forwards its project to the open window and exits', async (context) => {
  const { app, page, home } = await openWindow(context);
  const commandHandle = await page.evaluateHandle(() => ({
    command: new Promise((resolve) => window.desktop!.onCommand(resolve)),
  }));
  const directory = join(createTempDirectory(), 'café #1');
  const secondLaunch = await startCommand(context, ['sample:mnist', '--project', directory], {
    OFFDIAG_HOME: home,
  });
  expect(secondLaunch.line).toContain('already open');
  expect(await secondLaunch.exitCode).toBe(0);
  expect(await commandHandle.evaluate(({ command }) => command)).toEqual({
    kind: 'open',
    path: directory,
  });
  expect(app.windows()).toHaveLength(1);
});

// Playwright would add ports of its own, so the app is started as users start it.
test.runIf(process.platform === 'linux')(
  'the desktop app listens on no port, and serve listens on one',
  async (context) => {
    requireElectron(context);
    const { pid } = await startCommand(context, ['sample:mnist']);
    const hasApiProcess = () =>
      listProcessTree(pid).some((childPid) => readCommandLine(childPid).includes('NodeService'));
    await expect.poll(hasApiProcess, POLL_OPTIONS).toBe(true);
    for (let attempt = 0; attempt < 10; attempt++) {
      await setTimeout(200);
      expect(listOpenPorts(listProcessTree(pid))).toEqual([]);
    }
    const server = await startCommand(context, ['serve']);
    expect(listOpenPorts(listProcessTree(server.pid))).toEqual([Number(new URL(server.line).port)]);
  },
);
