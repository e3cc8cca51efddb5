import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import type { ElectronApplication, Locator } from 'playwright-core';
import { createTempDirectory } from './files';
import { waitUntil } from './page-objects';

/** Clicks a button that starts a download, and returns the file path once it completes. */
export async function downloadFile(app: ElectronApplication, button: Locator) {
  const file = join(createTempDirectory(), 'download');
  const downloadState = await app.evaluateHandle(({ session }, file) => {
    const state = { done: false };
    session.defaultSession.once('will-download', (_event, item) => {
      item.setSavePath(file);
      item.once('done', () => (state.done = true));
    });
    return state;
  }, file);
  await button.click();
  await waitUntil(() => downloadState.evaluate(({ done }) => done)).toBe(true);
  return file;
}

/** Clicks a button that saves a PNG, and returns its distinct colors as `#rrggbbaa`. */
export async function downloadPngColors(app: ElectronApplication, button: Locator) {
  const file = await downloadFile(app, button);
  const pixels = Buffer.from(decode(readFileSync(file)).data).toString('hex');
  return [...new Set(pixels.match(/.{8}/g))].map((color) => `#${color}`);
}
