import { expect, test } from 'vitest';
import { RUN_ARGS } from '../helpers/projects';
import { openBrowser } from '../helpers/browser';
import { createCli, readCsv } from '../helpers/cli';
import { downloadFile } from '../helpers/downloads';
import { createPageObjects } from '../helpers/page-objects';
import { startCommand } from '../helpers/background-command';
import { runJob } from '../helpers/window-api';
import { writeClassDirectories, writeImages } from './synthetic-datasets';

test('Save as CSV saves this tab’s predictions after another client has predicted', async (context) => {
  const [cli, data] = [createCli(), writeClassDirectories(['cat', 'dog'])];
  const [ownData, otherData] = [writeImages([['own.bmp', 0]]), writeImages([['other.bmp', 1]])];
  await cli.runJson('run', data, ...RUN_ARGS);
  await cli.runJson('allow', ownData, otherData);
  const { line } = await startCommand(context, ['serve', data], { OFFDIAG_HOME: cli.home });
  const { app, page } = await openBrowser(context, line);
  const { navigateTo, getButton } = createPageObjects(page);
  await navigateTo('Train');
  await getButton('Label new files…').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('New files').fill(ownData);
  await dialog.getByRole('button', { name: 'Predict' }).click();
  await dialog.getByText('own.bmp').waitFor();

  const projectId = new URL(page.url()).hash.split('/')[2];
  await runJob(page, `projects/${projectId}/models/1/predict`, { path: otherData });
  const file = await downloadFile(app, dialog.getByRole('button', { name: 'Save as CSV' }));
  expect(readCsv(file)).toMatchObject([{ id: 'own.bmp' }]);
});
