import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { writeImages } from './synthetic-datasets';

/** Simulates dropping `files` onto the window from a file manager. */
async function dropFiles(page: Page, ...files: string[]) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', { type, x: 500, y: 300, data });
  }
}

function writeFile(name: string, text: string) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, text);
  return path;
}

test('drag and drop opens a directory, and imports labels and scores into the open project', async (context) => {
  const data = writeImages([0, 1, 2].map((pattern) => [`${pattern}.bmp`, pattern]));
  const { page, errors } = await openWindow(context);
  const { getButton, getBarRows, navigateTo, getRenderedIds } = createPageObjects(page);
  const dialog = page.getByRole('dialog');
  await getButton(/Try MNIST/).waitFor();
  await dropFiles(page, data, createTempDirectory());
  await page.getByText('Drop one file or folder at a time').waitFor();
  await dropFiles(page, data);
  await getButton('Import').click();
  await getButton('Start labeling').waitFor();

  await dropFiles(page, writeFile('labels.csv', 'id,label\n0.bmp,cat\n1.bmp,cat\n2.bmp,dog\n'));
  await dialog.getByRole('button', { name: /^Labels/ }).click();
  await dialog.getByRole('button', { name: 'Apply' }).click();
  await waitUntil(() => getBarRows('Classes')).toEqual([
    ['cat', '2'],
    ['dog', '1'],
  ]);

  await dropFiles(
    page,
    writeFile('all-cats.csv', 'id,predicted\n0.bmp,cat\n1.bmp,cat\n2.bmp,cat\n'),
  );
  await dialog.getByRole('button', { name: /^A model’s scores/ }).click();
  await dialog.getByText('with 1 error').waitFor();
  await dropFiles(
    page,
    writeFile('all-dogs.csv', 'id,predicted\n0.bmp,dog\n1.bmp,dog\n2.bmp,dog\n'),
  );
  await dialog.getByText('with 2 errors').waitFor();
  await dialog.getByRole('button', { name: 'Import' }).click();
  await page.getByText('Confusion matrix', { exact: true }).waitFor();
  await waitUntil(getRenderedIds).toEqual(['0.bmp', '1.bmp']);

  await navigateTo('Data');
  await dropFiles(page, writeFile('table.csv', 'height,label\n1,low\n2,low\n8,high\n9,high\n'));
  await dialog.getByRole('button', { name: /^Other data/ }).click();
  await page.getByText('4 rows').first().waitFor();
  expect(errors).toEqual([]);
});
