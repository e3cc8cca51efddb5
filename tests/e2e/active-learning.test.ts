import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { writeClusters } from '../helpers/active-learning';
import { readCsv } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { writeImages } from './synthetic-datasets';

const ITEM_COUNT = 100;
const CLASSES = ['even', 'odd'];
const getClassIndex = (id: string) => parseInt(id) % 2;

/**
 * Moves focus with Shift+Tab to the button whose text starts with the pattern `text`, and presses
 * Enter.
 */
async function pressButton(page: Page, text: string) {
  const focusedButton = page.locator('button:focus', { hasText: new RegExp(`^\\s*${text}`) });
  for (let tabCount = 0; (await focusedButton.count()) === 0; tabCount++) {
    if (tabCount === 100)
      throw new Error(`No button matching "${text}" received focus after 100 tab presses.`);
    await page.keyboard.press('Shift+Tab');
  }
  await page.keyboard.press('Enter');
}

test('the keyboard alone labels an unlabeled directory, trains, corrects a label, retrains and exports', async (context) => {
  const ids = Array.from({ length: ITEM_COUNT }, (_, index) => `${index}.bmp`);
  const data = writeImages(ids.map((id) => [id, getClassIndex(id)]));
  const { page, errors } = await openWindow(context, { data, size: { width: 1440, height: 900 } });
  const { getButton, gallery, tiles, getRegion } = createPageObjects(page);
  const { keyboard } = page;
  const suggestion = page.getByRole('status', { name: 'Suggestion' });
  const queueButtons = page.getByRole('list', { name: 'Before and after' }).getByRole('button');
  const getQueueTitles = () =>
    queueButtons.evaluateAll((elements) =>
      elements.map((element) => element.getAttribute('title')),
    );
  const progress = page.getByRole('status', { name: 'Progress' });
  const getCurrentId = () => getRegion('Current item').getByRole('heading').innerText();
  const labelCurrentItem = async () =>
    keyboard.press(String(getClassIndex(await getCurrentId()) + 1));

  await getButton('Import').waitFor();
  await pressButton(page, 'Import');
  await gallery.waitFor();
  await pressButton(page, 'Label(?!…)');
  await page.getByText('Suggestions begin once').waitFor();
  await keyboard.type('neven\nodd\n\n');
  for (let labelCount = 0; labelCount < 12; labelCount++) await labelCurrentItem();

  // Retraining must not reorder the visible items.
  await progress.getByText(`12 of ${ITEM_COUNT}`).waitFor();
  const initialTitles = await getQueueTitles();
  await page.getByText('Trained on 12 labels').waitFor();
  expect(await getQueueTitles()).toEqual(initialTitles);
  expect(await suggestion.getByRole('button').innerText()).toContain(
    CLASSES[getClassIndex(await getCurrentId())],
  );
  await keyboard.press('Enter');
  await keyboard.press('ArrowLeft');
  await page.getByRole('list', { name: 'History' }).getByText('suggested').waitFor();
  await keyboard.press('ArrowRight');

  // Validation items show no suggestion. The last one is deliberately mislabeled.
  await labelCurrentItem();
  await keyboard.press('c');
  await labelCurrentItem();
  let mislabeledId = '';
  for (let checkCount = 1; checkCount <= 10; checkCount++) {
    await suggestion.getByText('A random check').waitFor();
    expect(await suggestion.getByRole('button').count()).toBe(0);
    mislabeledId = await getCurrentId();
    await keyboard.press(
      String(((getClassIndex(mislabeledId) + Number(checkCount === 10)) % 2) + 1),
    );
  }
  await page.getByText('90% right on 10 checks').waitFor();
  await page.getByText('95% interval: 60% to 98%').waitFor();

  // Accepting a class's confident suggestions is a single undo step.
  await keyboard.press('v');
  await tiles.first().waitFor();
  await keyboard.press('a');
  await waitUntil(() => progress.innerText()).not.toMatch(/^25 /);
  await keyboard.press('ControlOrMeta+z');
  await progress.getByText(`25 of ${ITEM_COUNT}`).waitFor();
  await keyboard.press('ControlOrMeta+Shift+z');
  await page.getByText(/^Redid labeling \d+ items/).waitFor();
  await keyboard.press('a');
  await page.getByText('No confident suggestions').waitFor();
  await keyboard.press('Escape');
  const position = getRegion('Current item').getByText(/^1 of \d+$/);
  const emptyMessage = page.getByText('The queue is empty');
  await position.or(emptyMessage).waitFor();
  const [positionText = '1 of 0'] = await position.allInnerTexts();
  const remainingCount = Number(positionText.slice('1 of '.length));
  expect(remainingCount).toBeLessThan(ITEM_COUNT / 4);
  for (let labelCount = 0; labelCount < remainingCount; labelCount++) await labelCurrentItem();
  await progress.getByText(`${ITEM_COUNT} of ${ITEM_COUNT}`).waitFor();

  await pressButton(page, 'Train');
  await page.getByRole('contentinfo').getByText('train').waitFor();
  await keyboard.press('ControlOrMeta+Enter');
  await page
    .getByRole('navigation')
    .getByRole('button', { name: 'Errors' })
    .getByText('1')
    .waitFor();
  await pressButton(page, 'Errors');
  await waitUntil(() => tiles.first().getAttribute('data-id')).toBe(mislabeledId);

  await keyboard.press('m');
  await page.getByText(`like ${mislabeledId}`).waitFor();
  await waitUntil(() => tiles.count()).toBeGreaterThan(8);
  const similarIds = await tiles.evaluateAll((elements) =>
    elements.map((tile) => tile.getAttribute('data-id')!),
  );
  expect(similarIds.slice(0, 8).map(getClassIndex)).toEqual(
    new Array(8).fill(getClassIndex(mislabeledId)),
  );
  await keyboard.press('Escape');
  await waitUntil(() => tiles.count()).toBe(1);

  await keyboard.press(String(getClassIndex(mislabeledId) + 1));
  await waitUntil(() => getRegion('Changed labels').innerText()).toContain('after 1 correction');
  await keyboard.press('ControlOrMeta+Enter');
  await page.getByText('No errors here').waitFor();

  await pressButton(page, 'Label(?!…)');
  await getRegion('Current item').waitFor();
  const file = join(createTempDirectory(), 'out.csv');
  await keyboard.press('e');
  await keyboard.press('ControlOrMeta+a');
  await keyboard.type(`${file}\n`);
  await page.getByText(`Exported ${ITEM_COUNT} images`).waitFor();
  expect(readCsv(file).map(({ label }) => label)).toEqual(
    ids.map((id) => CLASSES[getClassIndex(id)]),
  );
  expect(errors).toEqual([]);
}, 400_000);

test('the Label screen shows suggestions and similar items for a tabular dataset', async (context) => {
  const { page, navigateTo, tiles, errors } = await openImportedDataset(
    context,
    writeClusters([40, 40]).file,
  );
  await navigateTo('Label');
  await page.getByText('Suggestions begin once').waitFor();
  await page.keyboard.type('nlow\nhigh\n\n1212');
  await page.getByRole('status', { name: 'Suggestion' }).getByRole('button').waitFor();
  await page.keyboard.press('m');
  await page.getByText(/^like /).waitFor();
  expect(await tiles.count()).toBeGreaterThan(5);
  expect(errors).toEqual([]);
}, 240_000);
