import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/files';
import { startLoopbackServer } from '../../helpers/loopback-server';
import { openWindow } from '../../helpers/window';

test('the renderer has no Node globals, blocks inline scripts and is denied permissions', async (context) => {
  const { page } = await openWindow(context);
  const capabilities = await page.evaluate(async () => {
    const script = Object.assign(document.createElement('script'), { text: 'window.ran = true' });
    document.head.append(script);
    return {
      globals: ['require', 'process', 'Buffer', 'ran'].filter((name) => name in window),
      bridge: Object.keys(window.desktop!).sort(),
      notifications: await Notification.requestPermission(),
    };
  });
  expect(capabilities).toEqual({
    globals: [],
    bridge: ['getFilePath', 'onCommand', 'pickPath', 'pickSavePath'],
    notifications: 'denied',
  });
});

test('the window’s webPreferences follow Electron’s security checklist', async (context) => {
  const { native } = await openWindow(context);
  const settings = await native.evaluate(({ webContents }) => webContents.getLastWebPreferences());
  expect(settings).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    webSecurity: true,
    nodeIntegration: false,
    nodeIntegrationInSubFrames: false,
    allowRunningInsecureContent: false,
    experimentalFeatures: false,
    enableBlinkFeatures: '',
    webviewTag: false,
  });
});

test('the security policy blocks external requests, navigation and new windows', async (context) => {
  const server = await startLoopbackServer(context, (_request, response) =>
    response.end('outside'),
  );
  const { app, page, native } = await openWindow(context);
  const secretPath = join(createTempDirectory(), 'secret.html');
  writeFileSync(secretPath, 'secret');

  for (const url of [server.url, pathToFileURL(secretPath).href]) {
    const pageResult = await page.evaluate(async (url) => {
      const wasFetched = await fetch(url, { mode: 'no-cors' }).then(
        () => true,
        () => false,
      );
      const wasOpened = window.open(url) !== null;
      document.body.append(Object.assign(document.createElement('iframe'), { src: url }));
      new Image().src = url;
      location.href = url;
      return { fetched: wasFetched, opened: wasOpened };
    }, url);
    expect(pageResult).toEqual({ fetched: false, opened: false });
  }
  // The Content Security Policy does not apply here, so this tests the session's request filter.
  const sessionRequest = app.evaluate(({ net }, url) => net.fetch(url), server.url);
  await expect(sessionRequest).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');

  expect(await native.evaluate((window) => window.webContents.getURL())).toMatch(/^offdiag:/);
  expect(app.windows()).toHaveLength(1);
  expect(server.getConnectionCount()).toBe(0);
  await fetch(server.url);
  expect(server.getConnectionCount()).toBe(1);
});

test('the spellchecker is disabled, so it downloads no dictionaries', async (context) => {
  const { app } = await openWindow(context);
  const spellchecker = await app.evaluate(({ session: { defaultSession } }) => ({
    enabled: defaultSession.isSpellCheckerEnabled(),
    languages: process.platform === 'darwin' ? [] : defaultSession.getSpellCheckerLanguages(),
  }));
  expect(spellchecker).toEqual({ enabled: false, languages: [] });
});

test('pickPath rejects calls from a page outside the app’s origin', async (context) => {
  const { page, native, stubDialogs } = await openWindow(context);
  await stubDialogs('/chosen');
  expect(await page.evaluate(() => window.desktop!.pickPath('file'))).toBe('/chosen');
  await native.evaluate((window) => window.loadURL('data:text/html,other'));
  await expect(page.evaluate(() => window.desktop!.pickPath('file'))).rejects.toThrow('Only the');
});

test.for(['blob', 'api'])(
  'a download from %s opens a save dialog with the suggested file name',
  async (source, context) => {
    const { app, page } = await openWindow(context);
    const file = join(createTempDirectory(), 'saved');
    await app.evaluate(({ session }, file) => {
      session.defaultSession.once('will-download', (_event, item) => {
        Object.assign(globalThis, { offered: item.getSaveDialogOptions().defaultPath });
        item.setSavePath(file);
      });
    }, file);
    await page.evaluate((source) => {
      const href = source === 'blob' ? URL.createObjectURL(new Blob(['[]'])) : 'api/recent';
      Object.assign(document.createElement('a'), { href, download: 'list.json' }).click();
    }, source);
    await expect.poll(() => readFileSync(file, 'utf8'), { timeout: 20_000 }).toBe('[]');
    expect(await app.evaluate('offered')).toMatch(/list\.json$/);
  },
);
