import { expect, test } from 'vitest';
import { openBrowser } from '../helpers/browser';
import { createCli, readCsv } from '../helpers/cli';
import { downloadFile } from '../helpers/downloads';
import { createPageObjects } from '../helpers/page-objects';
import { startCommand } from '../helpers/background-command';
import { writeClassDirectories } from './synthetic-datasets';

test('the browser client opens and exports a directory after `offdiag allow` authorizes it', async (context) => {
  const cli = createCli();
  const data = writeClassDirectories(['cat', 'dog']);
  const { line } = await startCommand(context, ['serve'], { OFFDIAG_HOME: cli.home });
  const { app, page } = await openBrowser(context, line);
  const { getButton, gallery, navigateTo } = createPageObjects(page);

  await page.getByLabel('Path').fill(data);
  await getButton('Open').click();
  await page.getByText('offdiag allow').waitFor();
  await cli.runJson('allow', data);
  await getButton('Try again').click();
  await getButton('Import').click();
  await gallery.waitFor();

  await navigateTo('Label');
  await page.getByText('One at a time').waitFor();
  await getButton('Export').click();
  const confirmButton = page
    .getByRole('dialog')
    .getByRole('button', { name: 'Export', exact: true });
  expect(readCsv(await downloadFile(app, confirmButton))).toHaveLength(12);
});
