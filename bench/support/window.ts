import { resolve } from 'node:path';
import { _electron, type ElectronApplication, type Page } from 'playwright-core';
import { findRuntime, getSandboxSwitches } from '@main/cli/launcher/launch-runtime';
import { createTempDirectory } from './temp-directory';

/**
 * Launches the app, on `dataPath` if given, runs `callback` and closes it. Logs and skips if Electron
 * is missing.
 */
export async function withWindow(
  dataPath: string | null,
  callback: (page: Page, app: ElectronApplication) => Promise<void>,
  homeDirectory: string = createTempDirectory(),
): Promise<void> {
  const runtime = await findRuntime();
  if ('reason' in runtime) return console.error(`Skipped: ${runtime.reason}.`);
  const app = await _electron.launch({
    executablePath: runtime.executable,
    args: [...getSandboxSwitches(), resolve('.'), ...(dataPath ? [dataPath] : [])],
    env: { ...process.env, OFFDIAG_HOME: homeDirectory },
  });
  try {
    const page = await app.firstWindow();
    await (await app.browserWindow(page)).evaluate((window) => window.setContentSize(1440, 900));
    await page.getByRole('main').waitFor();
    await callback(page, app);
  } finally {
    await app.close();
  }
}
