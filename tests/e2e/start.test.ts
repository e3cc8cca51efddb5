import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { writeArFaces, writeImages } from './synthetic-datasets';

test('the import preview applies a changed label field, and the project appears in Recent projects', async (context) => {
  const data = writeArFaces();
  const { page, stubDialogs, openPath, errors } = await openWindow(context);
  const { getButton, selectOption, getRegion, getBarRows, navigateTo, getItemCountText } =
    createPageObjects(page);
  const getClassCounts = async () => (await getBarRows('Classes')).map((words) => words.join(' '));

  await stubDialogs(data);
  await getButton('Open a folder…').click();
  await waitUntil(getClassCounts).toEqual(['M 208', 'W 208']);
  expect(await getRegion('Preview').locator('img').count()).toBeGreaterThan(8);
  await selectOption('Label', 'visit');
  await waitUntil(getClassCounts).toEqual(['1 208', '2 208']);
  await getButton('Import').click();
  await waitUntil(getItemCountText).toBe('416 images');
  await waitUntil(getClassCounts).toEqual(['1 208', '2 208']);

  await navigateTo('Projects');
  await getRegion('Recent projects')
    .getByRole('button', { name: /416 items/ })
    .click();
  await waitUntil(getItemCountText).toBe('416 images');

  await navigateTo('Projects');
  await getButton(/^Remove .* from this list$/).click();
  await getRegion('Recent projects').waitFor({ state: 'detached' });
  await openPath(data);
  await waitUntil(getItemCountText).toBe('416 images');
  expect(errors).toEqual([]);
});

test('opening a nonexistent path shows an error that names it and links to the start screen', async (context) => {
  const { page, openPath } = await openWindow(context);
  const { getButton } = createPageObjects(page);
  await getButton(/Try MNIST/).waitFor();
  await openPath(join(createTempDirectory(), 'no such #folder?'));
  expect(await page.getByRole('alert').innerText()).toContain('no such #folder?');
  await getButton('Back to the start').click();
  await getButton(/Try MNIST/).waitFor();
});

test('the import preview derives labels from a file name pattern', async (context) => {
  const data = writeImages(
    ['x~cat', 'y~cat', 'z~dog'].map((name, pattern) => [`${name}.bmp`, pattern]),
  );
  const { page } = await openWindow(context, { data });
  await page.getByLabel('Pattern').fill('{shot}~{label}.bmp');
  await page.keyboard.press('Enter');
  await waitUntil(() => createPageObjects(page).getBarRows('Classes')).toEqual([
    ['cat', '2'],
    ['dog', '1'],
  ]);
});
