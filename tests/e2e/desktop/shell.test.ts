import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/files';
import { openWindow, type AppWindow } from '../../helpers/window';
import { POLL_OPTIONS } from '../../helpers/window-api';

async function recordCommands({ page }: AppWindow) {
  const commands = await page.evaluateHandle(() => {
    const commands: unknown[] = [];
    window.desktop!.onCommand((command) => commands.push(command));
    return commands;
  });
  return () => commands.jsonValue();
}

test('menu items send their commands to the renderer', async (context) => {
  const window = await openWindow(context);
  const getCommands = await recordCommands(window);
  const directory = createTempDirectory();
  await window.clickMenu('Edit', 'Undo');
  await window.clickMenu('View', 'Errors');
  await window.stubDialogs(null);
  await window.clickMenu('File', 'Open File…');
  await window.openPath(directory);
  await expect
    .poll(getCommands, POLL_OPTIONS)
    .toEqual([
      { kind: 'undo' },
      { kind: 'show', screen: 'errors' },
      { kind: 'open', path: directory },
    ]);
});

test('Undo in a text field reverts the typed text and sends no undo command', async (context) => {
  const window = await openWindow(context);
  const getCommands = await recordCommands(window);
  const field = await window.page.evaluateHandle(() =>
    document.body.appendChild(document.createElement('input')),
  );
  await field.focus();
  await window.page.keyboard.type('cat');
  await window.clickMenu('Edit', 'Undo');
  await expect.poll(() => field.inputValue(), POLL_OPTIONS).toBe('');
  await field.evaluate((input) => (input.type = 'checkbox'));
  await window.clickMenu('Edit', 'Redo');
  await expect.poll(getCommands, POLL_OPTIONS).toEqual([{ kind: 'redo' }]);
});

test('the window restores its bounds after a restart', async (context) => {
  const bounds = { x: 20, y: 40, width: 1050, height: 710 };
  const firstWindow = await openWindow(context);
  await firstWindow.native.evaluate((window, bounds) => window.setBounds(bounds), bounds);
  await expect
    .poll(() => firstWindow.native.evaluate((window) => window.getBounds()))
    .toEqual(bounds);
  await firstWindow.app.close();
  const { native } = await openWindow(context, { home: firstWindow.home });
  expect(await native.evaluate((window) => window.getBounds())).toEqual(bounds);
});

test.for([
  ['the saved bounds are off screen', '{"bounds":{"x":90000,"y":-9000,"width":9000,"height":800}}'],
  ['window.json is truncated', '{"bounds":{"x":'],
])('the window opens within a display’s work area when %s', async ([, savedState], context) => {
  const home = createTempDirectory();
  mkdirSync(join(home, 'window'));
  writeFileSync(join(home, 'window', 'window.json'), savedState);
  const { app, native } = await openWindow(context, { home });
  const bounds = await native.evaluate((window) => window.getBounds());
  const workArea = await app.evaluate(
    ({ screen }, rectangle) => screen.getDisplayMatching(rectangle).workArea,
    bounds,
  );
  expect(bounds.x).toBeGreaterThanOrEqual(workArea.x);
  expect(bounds.y).toBeGreaterThanOrEqual(workArea.y);
  expect(bounds.x + bounds.width).toBeLessThanOrEqual(workArea.x + workArea.width);
  expect(bounds.y + bounds.height).toBeLessThanOrEqual(workArea.y + workArea.height);
});

test('the native window background matches the page in the dark and light schemes', async (context) => {
  const { app, page, native, setColorScheme } = await openWindow(context);
  for (const scheme of ['dark', 'light'] as const) {
    await app.evaluate(({ nativeTheme }, scheme) => (nativeTheme.themeSource = scheme), scheme);
    await setColorScheme(scheme);
    const pageBackground = await page.evaluate(
      () => getComputedStyle(document.body).backgroundColor,
    );
    const channels = pageBackground.match(/\d+/g)!.map(Number);
    await expect
      .poll(() => native.evaluate((window) => window.getBackgroundColor().toLowerCase()))
      .toBe(`#${Buffer.from(channels).toString('hex')}`);
  }
});
