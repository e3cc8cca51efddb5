import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../helpers/files';
import { downloadPngColors } from '../helpers/downloads';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { TWO_RUN_CLASSES, writeTwoRunFixture, type TwoRunItem } from '../helpers/two-run-fixture';
import { requireElectron } from '../helpers/window';
import { writeImages } from './synthetic-datasets';

const getMap = (page: Page) => page.getByRole('application', { name: 'Map of the items' });

/** Returns the page coordinates of the map's marker for the gallery cursor. */
async function getCursorPosition(page: Page) {
  const box = (await page.getByRole('img', { name: 'The gallery’s cursor' }).boundingBox())!;
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

async function drawLasso(page: Page, { x, y }: { x: number; y: number }, radius: number) {
  // Start at the center, since a corner may be outside the map.
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - radius, y - radius);
  await page.mouse.move(x + radius, y - radius);
  await page.mouse.move(x + radius, y + radius);
  await page.mouse.move(x - radius, y + radius);
  await page.mouse.move(x - radius, y - radius);
  await page.mouse.move(x, y);
  await page.mouse.up();
}

test('a lasso on the map selects similar images in a project without labels or runs', async (context) => {
  const getFileNames = (pattern: number) =>
    [...'abcdefgh'].map((letter) => `${letter}${'xyz'[pattern]}.bmp`);
  const data = writeImages(
    [0, 1, 2].flatMap((pattern) =>
      getFileNames(pattern).map((name): [string, number] => [name, pattern]),
    ),
  );
  const { app, page, navigateTo, getButton, getRenderedIds, getInspectedId, errors } =
    await openImportedDataset(context, data);
  await navigateTo('Map');
  await getButton('unlabeled: 24').waitFor();
  await getButton('PCA').click();
  await page.getByRole('combobox', { name: 'Across' }).waitFor();

  const firstPosition = await getCursorPosition(page);
  await page.keyboard.press('ArrowRight');
  await waitUntil(getInspectedId).toBe('ay.bmp');
  const secondPosition = await getCursorPosition(page);
  await drawLasso(page, firstPosition, 80);
  await waitUntil(getRenderedIds).toEqual(getFileNames(0));
  await drawLasso(page, secondPosition, 80);
  await waitUntil(getRenderedIds).toEqual(getFileNames(1));

  await page.mouse.move(firstPosition.x, firstPosition.y);
  const card = page.getByRole('tooltip');
  await waitUntil(() => card.innerText()).toContain('ax.bmp');
  await waitUntil(() =>
    card.locator('img').evaluate((image) => image.naturalWidth),
  ).toBeGreaterThan(0);

  // Zooming keeps the point under the pointer fixed, and Shift-drag pans the map.
  await page.mouse.move(secondPosition.x, secondPosition.y);
  await page.mouse.wheel(0, -600);
  await page.keyboard.down('Shift');
  await page.mouse.down();
  await page.mouse.move(secondPosition.x + 10, secondPosition.y - 10);
  await page.mouse.up();
  await page.keyboard.up('Shift');
  await waitUntil(() => getCursorPosition(page)).toEqual({
    x: expect.closeTo(secondPosition.x + 10, -0.5),
    y: expect.closeTo(secondPosition.y - 10, -0.5),
  });

  expect(await downloadPngColors(app, getButton('Save as PNG: Map'))).toContain('#66635fff');
  expect(errors).toEqual([]);
});

test('the map legend filters the gallery by label, prediction and error, and escapes class names', async (context) => {
  requireElectron(context);
  const { data, cli, items } = await writeTwoRunFixture();
  const window = await openImportedDataset(context, data, cli.home);
  const { page, navigateTo, getButton, getRegion, getRenderedIds, getItemCountText, errors } =
    window;

  async function expectLegendFilter(name: string, predicate: (item: TwoRunItem) => boolean) {
    const ids = items.filter(predicate).map(({ id }) => id);
    await getRegion('Legend')
      .getByRole('button', { name: `${name}: ${ids.length}` })
      .click();
    await waitUntil(async () => ({
      itemCount: parseInt(await getItemCountText()),
      unexpectedIds: (await getRenderedIds()).filter((id) => !ids.includes(id!)),
    })).toEqual({ itemCount: ids.length, unexpectedIds: [] });
  }

  await navigateTo('Map');
  await expectLegendFilter(TWO_RUN_CLASSES[0], ({ label }) => label === 0);
  await getButton('Prediction').click();
  await expectLegendFilter('eel', ({ after }) => after.predicted === 2);
  await getButton('Error').click();
  await expectLegendFilter('wrong', ({ label, after }) => after.predicted !== label);
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(errors).toEqual([]);
});

test('the map of a table draws decision regions and supports lasso selection by keyboard', async (context) => {
  const file = join(createTempDirectory(), 'rows.csv');
  const rows = Array.from({ length: 12 }, (_, index) => {
    const classIndex = index % 2;
    return `r${index},${(index * 5) % 12}.5,${classIndex * 10 + (index % 3)}.5,${index % 5}.5,${['low', 'high'][classIndex]}`;
  });
  writeFileSync(file, ['id,width,height,depth,label', ...rows].join('\n'));
  const { page, navigateTo, getButton, selectOption, getRenderedIds, errors } =
    await openImportedDataset(context, file);
  await navigateTo('Map');
  await getButton('Columns').click();
  await selectOption('Across', 'depth');
  await selectOption('Decision regions', 'Gaussian (QDA)');
  await page.getByText('uses only these two axes, fitted on 12 rows').waitFor();

  const [upperPixel, lowerPixel] = await getMap(page).evaluate((canvas: HTMLCanvasElement) =>
    [0.35, 0.6].map((fraction) => [
      ...canvas.getContext('2d')!.getImageData(canvas.width - 5, fraction * canvas.height, 1, 1)
        .data,
    ]),
  );
  // The first class is blue and the second amber.
  expect([upperPixel[2] > upperPixel[0], lowerPixel[0] > lowerPixel[2]]).toEqual([true, true]);

  await getMap(page).focus();
  for (const arrow of ['ArrowLeft', 'ArrowUp', 'ArrowRight']) {
    for (let step = 0; step < 24; step++) await page.keyboard.press(arrow);
    await page.keyboard.press('Space');
  }
  for (let step = 0; step < 10; step++) await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await waitUntil(getRenderedIds).toEqual(['r1', 'r3', 'r5', 'r7', 'r9', 'r11']);
  expect(errors).toEqual([]);
});
