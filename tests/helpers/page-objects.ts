import type { Page } from 'playwright-core';
import { expect, type TestContext } from 'vitest';
import { openWindow } from './window';

const TIMEOUT_MS = 120_000;

/** Creates an assertion that polls `read` until it passes or times out. */
export function waitUntil<Value>(read: () => Value) {
  return expect.poll(read, { timeout: TIMEOUT_MS / 4 });
}

/** Creates locators and actions that find elements by ARIA role and accessible name. */
export function createPageObjects(page: Page) {
  page.setDefaultTimeout(TIMEOUT_MS);
  const gallery = page.getByRole('listbox', { name: 'Gallery' });
  const inspector = page.getByRole('complementary', { name: 'Inspector' });
  const tiles = gallery.getByRole('option');
  const getButton = (name: string | RegExp) =>
    page.getByRole('main').getByRole('button', { name, exact: true });
  const getRegion = (name: string) => page.getByRole('region', { name, exact: true });
  return {
    gallery,
    inspector,
    tiles,
    getButton,
    getRegion,
    navigateTo: (name: string) =>
      page.getByRole('navigation').getByRole('button', { name }).click(),
    selectOption: (name: string, label: string) =>
      page.getByRole('combobox', { name, exact: true }).selectOption({ label }),
    getConfusionCell: (label: string, predicted: string) =>
      page.getByRole('gridcell', { name: `Labeled ${label}, predicted ${predicted}:` }),
    getItemCountText: () => page.getByRole('status', { name: 'Items found' }).innerText(),
    getInspectedId: () => inspector.getByRole('heading', { level: 2 }).innerText(),
    /** Returns the ids of the rendered tiles: the visible rows and the overscan. */
    getRenderedIds: () =>
      tiles.evaluateAll((elements) => elements.map((tile) => tile.getAttribute('data-id'))),
    /** Returns the width of each tile's image, which is 0 until it has loaded. */
    getImageWidths: () =>
      tiles
        .locator('img')
        .evaluateAll((elements) =>
          elements.map((image) => (image as HTMLImageElement).naturalWidth),
        ),
    /** Returns the text cells of each row of a bar list. */
    getBarRows: async (name: string) =>
      (await getRegion(name).locator('.line').allInnerTexts()).map((line) => line.split('\n')),
  };
}

/** Opens a window on `data` and imports it with the detected options. */
export async function openImportedDataset(context: TestContext, data: string, home?: string) {
  const window = await openWindow(context, { data, home, size: { width: 1440, height: 900 } });
  const pageObjects = createPageObjects(window.page);
  await pageObjects.getButton('Import').or(pageObjects.gallery).waitFor();
  if (await pageObjects.getButton('Import').isVisible())
    await pageObjects.getButton('Import').click();
  await pageObjects.gallery.waitFor();
  return { ...window, ...pageObjects };
}
