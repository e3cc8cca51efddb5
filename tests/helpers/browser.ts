import { _electron } from 'playwright-core';
import type { TestContext } from 'vitest';
import { getSandboxSwitches } from '@main/cli/launcher/launch-runtime';
import { writeFiles } from './datasets';
import { requireElectron } from './window';

/** The main script of a bare Electron app, which serves as a plain browser. */
const BROWSER_SCRIPT = `
  const { app, BrowserWindow } = require('electron');
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND, EXCLUDE 127.0.0.1');
  app.setPath('userData', __dirname);
  app.on('session-created', (session) => session.setSpellCheckerLanguages([]));
  app.whenReady().then(() => new BrowserWindow({ width: 1200, height: 800 }).loadURL(process.argv.at(-1)));`;

/** Opens `url` in a browser with a new profile, which is closed when the test ends. */
export async function openBrowser(context: TestContext, url: string) {
  const app = await _electron.launch({
    executablePath: requireElectron(context),
    args: [...getSandboxSwitches(), writeFiles({ 'index.js': BROWSER_SCRIPT }), url],
  });
  context.onTestFinished(async () => {
    // Unlike close, destroy does not ask about unsaved edits.
    await app.evaluate(({ BrowserWindow }) => {
      for (const window of BrowserWindow.getAllWindows()) setImmediate(() => window.destroy());
    });
    await app.close();
  });
  return { app, page: await app.firstWindow() };
}
