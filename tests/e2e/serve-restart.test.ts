import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { openBrowser } from '../helpers/browser';
import { createCli, readCsv } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { createPageObjects } from '../helpers/page-objects';
import { startCommand } from '../helpers/background-command';
import { pauseResponses } from '../helpers/window-api';
import { writeImages } from './synthetic-datasets';

const waitUntilSaved = (page: Page) =>
  page.getByLabel('Saving').getByText('Saved', { exact: true }).waitFor();

/**
 * Labels three items in a browser. The server stores the first, and stops before its reply is read.
 */
async function labelItemsAndStopServer(context: TestContext) {
  const cli = createCli();
  const data = writeImages([0, 1, 2, 3].map((index) => [`${index}.bmp`, index % 2]));
  const startServer = (...options: string[]) =>
    startCommand(context, ['serve', data, ...options], { OFFDIAG_HOME: cli.home });
  const server = await startServer();
  const { app, page } = await openBrowser(context, server.line);
  await createPageObjects(page).navigateTo('Label');
  await page.getByText('One at a time').waitFor();
  await page.getByRole('img', { name: '0.bmp', exact: true }).waitFor();
  await page.keyboard.press('o');
  await page.getByText('Off: items come in the order').waitFor();
  await page.keyboard.type('neven\nodd\n\n');
  await page.getByRole('button', { name: 'Edit odd' }).waitFor();

  const resumeResponses = await pauseResponses(page, /\/labels$/);
  await page.evaluate(() => {
    const originalFetch = fetch;
    window.fetch = async (url, options) => {
      const response = await originalFetch(url, options);
      if (String(url).endsWith('/labels')) throw new TypeError('The connection was reset.');
      return response;
    };
  });
  await Promise.all([page.waitForResponse(/\/labels$/), page.keyboard.type('1')]);
  await server.stop();
  await resumeResponses();
  await page.keyboard.type('21');
  // Focus reloads the project, which fails and replaces the screen.
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await page.getByText('The project could not be opened').waitFor();
  await page.getByText('3 edits are not saved.').waitFor();

  async function expectSavedOnce() {
    const file = join(createTempDirectory(), 'labels.csv');
    await cli.runJson('export', data, '--labels', file);
    expect(readCsv(file).map(({ label }) => label)).toEqual(['even', 'odd', 'even', '']);
    const { labelRevision } = await app
      .windows()
      .at(-1)!
      .evaluate(async () => {
        const response = await fetch(`api/projects/${location.hash.split('/')[2]}/pulse`);
        return (await response.json()) as { labelRevision: number };
      });
    // Two classes and three labels.
    expect(labelRevision).toBe(5);
  }
  return { app, page, port: new URL(server.line).port, startServer, expectSavedOnce };
}

test('a new tab saves pending edits exactly once after the server restarts on the same port', async (context) => {
  const { app, page, port, startServer, expectSavedOnce } = await labelItemsAndStopServer(context);
  const { line } = await startServer('--port', port);
  const [newPage] = await Promise.all([
    app.waitForEvent('window'),
    app.evaluate(({ BrowserWindow }, url) => new BrowserWindow().loadURL(url), line),
  ]);
  await waitUntilSaved(newPage);
  await page.getByText('not saved.').waitFor({ state: 'detached' });
  await expectSavedOnce();
});

test('entering the new URL saves pending edits exactly once after the server restarts on another port', async (context) => {
  const { app, page, startServer, expectSavedOnce } = await labelItemsAndStopServer(context);
  const { line } = await startServer();
  const saveButton = page.getByRole('button', { name: 'Save in a new tab' });
  await page.getByLabel('New address').fill('no address');
  expect(await saveButton.isDisabled()).toBe(true);
  await page.getByLabel('New address').fill(line);
  for (let attempt = 0; attempt < 2; attempt++) {
    const [newPage] = await Promise.all([app.waitForEvent('window'), saveButton.click()]);
    await waitUntilSaved(newPage);
    expect(newPage.url()).not.toContain('pendingEdits');
  }
  await expectSavedOnce();
});
