import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import type { ProjectView } from '@core/contracts/types';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { callApi } from '../helpers/window-api';
import { writeImages } from './synthetic-datasets';

async function getClassKeys({ getRegion }: ReturnType<typeof createPageObjects>) {
  const rows = await getRegion('Classes').locator('.pick').allInnerTexts();
  return rows.map((row) => row.split(/\s+/).slice(0, 2).join(' '));
}

test('class shortcuts are stable across class edits and persist in the project with the assistant settings', async (context) => {
  const data = writeImages([...'abcdef'].map((name, pattern) => [`${name}.bmp`, pattern]));
  const firstWindow = await openImportedDataset(context, data);
  const { page, getButton, selectOption } = firstWindow;
  const dialog = page.getByRole('dialog');
  const expectKeys = (...expected: string[]) =>
    waitUntil(() => getClassKeys(firstWindow)).toEqual(expected);
  async function editClass(name: string, edit: () => Promise<unknown>, action: string) {
    await getButton(`Edit ${name}`).click();
    await edit();
    await dialog.getByRole('button', { name: action, exact: true }).click();
  }
  await firstWindow.navigateTo('Label');
  await page.getByRole('checkbox').uncheck();
  await page.getByLabel('New class').click();
  await page.keyboard.type('eel\ndog\ncat\nant\n\n');
  await expectKeys('1 eel', '2 dog', '3 cat', '4 ant');

  await editClass('dog', () => selectOption('Merge into', 'ant'), 'Merge');
  await expectKeys('1 eel', '3 cat', '4 ant');
  await editClass('eel', async () => {}, 'Delete');
  await expectKeys('3 cat', '4 ant');
  await editClass('cat', () => dialog.getByLabel('Name').fill('lynx'), 'Save');
  await expectKeys('3 lynx', '4 ant');
  for (let count = 0; count < 3; count++) await page.keyboard.press('ControlOrMeta+z');
  await expectKeys('1 eel', '2 dog', '3 cat', '4 ant');
  for (let count = 0; count < 3; count++) await page.keyboard.press('ControlOrMeta+Shift+z');
  await expectKeys('3 lynx', '4 ant');
  await editClass('ant', () => dialog.getByLabel('Key').selectOption({ index: 2 }), 'Save');
  await expectKeys('3 ant', '4 lynx');

  const [{ id }] = await callApi(page, 'recent');
  const project = await callApi<ProjectView>(page, `projects/${id}`);
  expect(firstWindow.errors).toEqual([]);
  await firstWindow.app.close();

  // Another data home has another browser profile, so only the project can supply the settings.
  const home = createTempDirectory();
  cpSync(project.directory, join(home, 'projects', basename(project.directory)), {
    recursive: true,
  });
  const reopenedWindow = await openWindow(context, { data, home });
  const reopenedPageObjects = createPageObjects(reopenedWindow.page);
  await reopenedPageObjects.navigateTo('Label');
  await waitUntil(() => getClassKeys(reopenedPageObjects)).toEqual(['3 ant', '4 lynx']);
  expect(await reopenedWindow.page.getByRole('checkbox').isChecked()).toBe(false);
});
