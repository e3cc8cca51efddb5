import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { createTempDirectory } from '../helpers/files';
import { downloadPngColors } from '../helpers/downloads';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { TWO_RUN_CLASSES, writeTwoRunFixture, type TwoRunItem } from '../helpers/two-run-fixture';
import { requireElectron } from '../helpers/window';

const [MARKUP_CLASS_NAME] = TWO_RUN_CLASSES;

type ItemPredicate = (item: TwoRunItem) => boolean;

const isWrong: ItemPredicate = ({ label, after }) => after.predicted !== label;
const wasWrong: ItemPredicate = ({ label, before }) => before.predicted !== label;

async function openTwoRunProject(context: TestContext) {
  requireElectron(context);
  const fixture = await writeTwoRunFixture();
  const window = await openImportedDataset(context, fixture.data, fixture.cli.home);

  /**
   * Asserts that the gallery lists exactly the items that match `predicate`, and returns their
   * count.
   */
  async function expectGalleryItems(predicate: ItemPredicate) {
    const ids = fixture.items.filter(predicate).map(({ id }) => id);
    expect(ids.length).toBeGreaterThan(0);
    await waitUntil(async () => {
      const renderedIds = await window.getRenderedIds();
      return {
        itemCount: parseInt(await window.getItemCountText()),
        unexpectedIds: renderedIds.filter((id) => !ids.includes(id!)),
        isFull: renderedIds.length >= Math.min(ids.length, 12),
      };
    }).toEqual({ itemCount: ids.length, unexpectedIds: [], isFull: true });
    return ids.length;
  }

  async function expectClickFilters(link: Locator, predicate: ItemPredicate) {
    await link.click();
    return expectGalleryItems(predicate);
  }

  const getMetricButton = (region: string, name: string | RegExp) =>
    window.getRegion(region).getByRole('button', { name });
  return { ...fixture, ...window, expectGalleryItems, expectClickFilters, getMetricButton };
}

test('clicking a metric, curve or slice filters the gallery, and class names are escaped', async (context) => {
  const {
    app,
    page,
    navigateTo,
    getButton,
    selectOption,
    getRegion,
    getMetricButton,
    expectGalleryItems,
    expectClickFilters,
    errors,
  } = await openTwoRunProject(context);
  await navigateTo('Metrics');
  await expectGalleryItems(isWrong);
  await expectClickFilters(
    getMetricButton('Metrics', 'Top 2'),
    ({ label, after }) => after.scores[label] === Math.min(...after.scores),
  );
  const classButtons = getRegion('Classes')
    .getByRole('row', { name: MARKUP_CLASS_NAME })
    .getByRole('button');
  await expectClickFilters(
    classButtons.nth(0),
    (item) => isWrong(item) && item.after.predicted === 0,
  );
  await expectClickFilters(classButtons.nth(1), (item) => isWrong(item) && item.label === 0);
  await expectClickFilters(classButtons.nth(4), ({ label }) => label === 0);
  const diagram = page.getByRole('img', { name: 'Accuracy against confidence' });
  await diagram.click({ position: { x: (await diagram.boundingBox())!.width - 35, y: 100 } });
  await expectGalleryItems(({ after }) => Math.max(...after.scores) > 0.9);

  await getButton('Curves').click();
  await selectOption('Class', 'dog');
  await expectGalleryItems(({ label, after }) => (label === 1) !== after.scores[1] >= 0.5);
  const matchFalseNegatives =
    (threshold: number): ItemPredicate =>
    ({ label, after }) =>
      label === 1 && after.scores[1] < threshold;
  const falseNegativesButton = getMetricButton('At the threshold', 'False negatives');
  await expectClickFilters(falseNegativesButton, matchFalseNegatives(0.5));
  const thresholdInput = page.getByRole('spinbutton', { name: 'Exact threshold' });
  await thresholdInput.fill('0.6');
  await thresholdInput.press('Enter');
  await expectGalleryItems(matchFalseNegatives(0.6));

  // The matrix and the gallery update during the drag.
  const box = (await page.getByRole('img', { name: 'against the threshold' }).boundingBox())!;
  await page.mouse.move(box.x + box.width / 2, box.y + 80);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * 0.85, box.y + 80, { steps: 4 });
  const draggedThreshold = Number(await thresholdInput.inputValue());
  expect(draggedThreshold).toBeGreaterThan(0.7);
  expect(await falseNegativesButton.locator('b').innerText()).toBe(
    String(await expectGalleryItems(matchFalseNegatives(draggedThreshold))),
  );
  await page.mouse.up();
  expect(await downloadPngColors(app, getButton('Save as PNG: ROC curve'))).toEqual(
    expect.arrayContaining(['#ffffffff', '#1f4fd8ff']),
  );

  await page.getByRole('spinbutton', { name: 'Percent' }).fill('70');
  await selectOption('Target metric', 'recall');
  await getButton('Find').click();
  const heldOutButton = getMetricButton('Find a threshold', 'True positives');
  await heldOutButton.click();
  const tunedThreshold = Number(await thresholdInput.inputValue());
  expect(await getRegion('Find a threshold').getByRole('status').innerText()).toContain(
    `${tunedThreshold} was chosen`,
  );
  await waitUntil(() => page.getByRole('status', { name: 'Items found' }).innerText()).toBe(
    `${await heldOutButton.locator('b').innerText()} images`,
  );
  await expectClickFilters(
    getMetricButton('As predicted', 'False positives'),
    (item) => isWrong(item) && item.after.predicted === 1,
  );

  await getButton('Slices').click();
  await getMetricButton('Findings', 'weather <b>fog</b>').waitFor();
  await expectGalleryItems((item) => isWrong(item) && item.weather === '<b>fog</b>');
  const rainButtons = getRegion('Error rates')
    .getByRole('row', { name: 'rain' })
    .getByRole('button');
  await expectClickFilters(rainButtons.nth(1), ({ weather }) => weather === 'rain');
  await selectOption('Slice by', 'brightness');
  const darkestSliceButton = getRegion('Error rates')
    .getByRole('row', { name: 'up to' })
    .getByRole('button')
    .nth(1);
  await darkestSliceButton.click();
  await waitUntil(() => page.getByRole('status', { name: 'Items found' }).innerText()).toBe(
    `${await darkestSliceButton.innerText()} images`,
  );

  expect(await page.locator('img[src="x"]').count()).toBe(0);
  expect(errors).toEqual([]);
});

test('the Compare tab filters by changed predictions, and a labels-only run reports missing probabilities', async (context) => {
  const {
    page,
    data,
    cli,
    items,
    navigateTo,
    getButton,
    getConfusionCell,
    selectOption,
    getMetricButton,
    expectGalleryItems,
    expectClickFilters,
    errors,
  } = await openTwoRunProject(context);
  await navigateTo('Errors');
  await getButton('Compare with…').click();
  await expectGalleryItems((item) => isWrong(item) && !wasWrong(item));
  await expectClickFilters(
    getMetricButton('What changed', 'Fixed'),
    (item) => !isWrong(item) && wasWrong(item),
  );
  await expectClickFilters(
    getMetricButton('What changed', 'Still wrong'),
    (item) => isWrong(item) && wasWrong(item),
  );
  await expectClickFilters(
    getConfusionCell(MARKUP_CLASS_NAME, 'dog'),
    ({ label, before, after }) =>
      label === 0 && (before.predicted === 1) !== (after.predicted === 1),
  );

  const file = join(createTempDirectory(), 'predictions.csv');
  writeFileSync(file, ['id,predicted', ...items.map(({ id }) => `${id},dog`)].join('\n'));
  await cli.runJson('evaluate', data, '--scores', file, '--name', 'guesses');
  await page.reload();
  await selectOption('Run', '3 · guesses');
  await page.getByText('This run gives no probabilities').waitFor();
  await getButton('Curves').click();
  await page.getByText('This run has predicted labels alone').waitFor();
  await getButton('Compare').click();
  await expectClickFilters(
    getButton(/^Wrong in all 3 runs/),
    (item) => isWrong(item) && wasWrong(item) && item.label !== 1,
  );
  expect(errors).toEqual([]);
});

test('clicking a fold’s metric filters the gallery to that fold', async (context) => {
  const { page, data, cli, navigateTo, getRegion, getItemCountText } =
    await openTwoRunProject(context);
  const { folds } = await cli.runJson(
    'run',
    data,
    '--features',
    'pixels',
    '--model',
    'logistic',
    '--split',
    'kfold:7',
  );
  await page.reload();
  await navigateTo('Metrics');
  await getRegion('Folds').getByRole('row').last().getByRole('button').first().click();
  await waitUntil(getItemCountText).toBe(`${folds[6].scored} images`);
});
