import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli, readCsv } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { requireElectron, openWindow } from '../helpers/window';
import { writeClassDirectories } from './synthetic-datasets';

test('Try MNIST selects the cell with the highest error rate, whose items and probabilities match the CLI', async (context) => {
  requireElectron(context);
  const predictionsPath = join(createTempDirectory(), 'predictions.csv');
  const { classes, errorRates } = await createCli().runJson(
    'run',
    'sample:mnist',
    '--predictions',
    predictionsPath,
  );
  const rates: number[] = errorRates.flat();
  const maxRateIndex = rates.indexOf(Math.max(...rates));
  const [label, predicted] = [classes[Math.floor(maxRateIndex / 10)], classes[maxRateIndex % 10]];
  const rows = readCsv(predictionsPath);
  const cellRows = rows
    .filter((row) => row.label === label && row.predicted === predicted)
    .sort((a, b) => Number(b[predicted]) - Number(a[predicted]));

  const { page, errors } = await openWindow(context, { size: { width: 1440, height: 900 } });
  const {
    getButton,
    getConfusionCell,
    getItemCountText,
    getRenderedIds,
    getImageWidths,
    getInspectedId,
    getBarRows,
  } = createPageObjects(page);
  await getButton(/Try MNIST/).click();
  await page.getByText('Training your first model').waitFor();
  expect(await getConfusionCell(label, predicted).getAttribute('aria-selected')).toBe('true');

  await page.getByRole('gridcell', { name: 'All classes' }).click();
  await waitUntil(getItemCountText).toBe(
    `${rows.filter((row) => row.label !== row.predicted).length} images`,
  );
  await getConfusionCell(label, predicted).click();
  await waitUntil(getRenderedIds).toEqual(cellRows.map(({ id }) => id));
  await waitUntil(getImageWidths).toEqual(cellRows.map(() => 28));

  await page.keyboard.press('End');
  const lastRow = cellRows.at(-1)!;
  await waitUntil(getInspectedId).toBe(lastRow.id);
  await getButton(/^\d more$/)
    .last()
    .click();
  await waitUntil(async () =>
    Object.fromEntries(
      (await getBarRows('Probabilities')).map((words) => [words[0], words.at(-1)]),
    ),
  ).toEqual(
    Object.fromEntries(
      classes.map((name: string) => [name, `${(Number(lastRow[name]) * 100).toFixed(1)}%`]),
    ),
  );
  expect(errors).toEqual([]);
});

test('the heatmap selects rows, columns and cells by pointer and keyboard, and escapes class names', async (context) => {
  const markupClassName = '&lt;b&gt; {{ cat }}';
  const data = writeClassDirectories([markupClassName, 'dog', 'eel']);
  const {
    page,
    navigateTo,
    getButton,
    getConfusionCell,
    getRenderedIds,
    getItemCountText,
    errors,
  } = await openImportedDataset(context, data);
  await navigateTo('Errors');
  await getButton('Train a model').click();
  await getConfusionCell(markupClassName, 'dog').waitFor();
  await waitUntil(getRenderedIds).toEqual([`${markupClassName}/a.bmp`]);

  await page.getByRole('rowheader', { name: 'eel' }).click();
  await page.getByText('No errors here').waitFor();
  await page.getByRole('columnheader', { name: 'dog' }).click();
  await waitUntil(getItemCountText).toBe('1 image');
  await getButton('All').click();
  await waitUntil(getItemCountText).toBe('7 images');
  await getButton('Right').click();
  await waitUntil(getItemCountText).toBe('6 images');

  for (const key of ['h', 'ArrowRight', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'Enter'])
    await page.keyboard.press(key);
  expect(await getConfusionCell('eel', 'eel').getAttribute('aria-selected')).toBe('true');
  await waitUntil(async () => (await getRenderedIds()).sort()).toEqual(
    [...'abcdef'].map((stem) => `eel/${stem}.bmp`),
  );

  expect(await getConfusionCell('eel', 'eel').innerText()).toBe('');
  await getButton('Counts').click();
  expect(await getConfusionCell('eel', 'eel').innerText()).toBe('6');
  await getButton('By prediction').click();
  expect(await getConfusionCell('dog', 'dog').innerText()).toBe('85.7%');
  expect(errors).toEqual([]);
});

test('the heatmap with 40 classes starts at the most confused classes and navigates by its minimap', async (context) => {
  const classes = Array.from(
    { length: 40 },
    (_, index) => `a rather long class name ${40 - index}`,
  );
  const { page, navigateTo, getButton, getConfusionCell, getItemCountText } =
    await openImportedDataset(context, writeClassDirectories(classes));
  await navigateTo('Errors');
  await getButton('Train a model').click();
  expect(await getConfusionCell(classes[0], classes[1]).getAttribute('aria-selected')).toBe('true');
  expect(await page.getByRole('rowheader').first().textContent()).toBe(classes[0]);

  await page.getByRole('img', { name: 'The whole matrix' }).click({ position: { x: 118, y: 118 } });
  await getConfusionCell(classes[2], classes[2]).click();
  await waitUntil(getItemCountText).toBe('6 images');
});
