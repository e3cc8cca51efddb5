import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { writeArFaces, writeClassDirectories, writeDigits } from './synthetic-datasets';

test('the gallery scrolls through 1,000,000 items and renders only the visible tiles', async (context) => {
  const { page, gallery, tiles, getItemCountText, getInspectedId, getRenderedIds, errors } =
    await openImportedDataset(context, writeDigits(1_000_000));
  const currentTile = gallery.getByRole('option', { selected: true });
  expect(await getItemCountText()).toBe('1,000,000 images');

  await gallery.evaluate((element) => (element.scrollTop = element.scrollHeight / 2));
  await waitUntil(async () =>
    Math.abs(Number((await getRenderedIds())[0]?.split('/')[1]) - 500_000),
  ).toBeLessThan(500);
  expect(await tiles.count()).toBeLessThan(200);

  await page.keyboard.press('End');
  await waitUntil(getInspectedId).toBe('train/999999');
  const [tileBox, galleryBox] = [
    (await currentTile.boundingBox())!,
    (await gallery.boundingBox())!,
  ];
  expect(Math.abs(tileBox.y + tileBox.height - (galleryBox.y + galleryBox.height))).toBeLessThan(8);

  await page.keyboard.press('Space');
  await page.keyboard.press('ArrowLeft');
  await page.getByRole('dialog', { name: 'train/999998' }).waitFor();
  await page.keyboard.press('Space');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(errors).toEqual([]);
});

test('the gallery combines class, field and search filters', async (context) => {
  const { page, getRegion, getButton, getItemCountText, getRenderedIds, navigateTo } =
    await openImportedDataset(context, writeArFaces());
  await getRegion('Classes').getByRole('button', { name: /^W/ }).click();
  await waitUntil(getItemCountText).toBe('208 images');
  await getRegion('Filter by field').locator('summary', { hasText: 'condition' }).click();
  await getRegion('Filter by field')
    .getByRole('button', { name: /^anger/ })
    .click();
  await page.keyboard.press('/');
  await page.keyboard.type('023');
  await waitUntil(getRenderedIds).toEqual(['W-023-03.bmp', 'W-023-16.bmp']);

  await navigateTo('Train');
  await navigateTo('Data');
  await getButton('Remove label W').click();
  await waitUntil(getItemCountText).toBe('4 images');
  await page.getByLabel('Search by name').fill('nobody');
  await page.getByText('Nothing matches').waitFor();
});

test('Rescan updates the item count and lists skipped files after the source changes', async (context) => {
  const data = writeClassDirectories(['cat', 'dog']);
  const { page, getButton, getItemCountText } = await openImportedDataset(context, data);
  rmSync(join(data, 'cat/b.bmp'));
  writeFileSync(join(data, 'dog/empty.bmp'), '');
  await getButton('Rescan').click();
  await waitUntil(getItemCountText).toBe('11 images');
  await getButton('1 skipped file').click();
  expect(await page.getByRole('dialog').innerText()).toMatch(/dog\/empty\.bmp\s+.*empty/);
});

test('a project whose dataset has moved prompts for the new path and loads images from it', async (context) => {
  const data = join(writeClassDirectories(['pets/cat', 'pets/dog']), 'pets');
  const { app, home } = await openImportedDataset(context, data);
  await app.close();
  renameSync(data, `${data}-moved`);

  const { page } = await openWindow(context, { home });
  const { getButton, getImageWidths } = createPageObjects(page);
  await getButton(/12 items/).click();
  await page.getByLabel('Where the data is now').fill(`${data}-moved`);
  await getButton('Read it from here').click();
  await page.getByLabel('Where the data is now').waitFor({ state: 'detached' });
  await waitUntil(getImageWidths).toEqual(new Array(12).fill(8));
});
