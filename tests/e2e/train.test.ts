import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { writeArFaces, writeClassDirectories } from './synthetic-datasets';

const UNOCCLUDED_VIEWS = [1, 2, 3, 4, 5, 6, 7, 14, 15, 16, 17, 18, 19, 20];

test('the AR gender preset matches the CLI’s accuracy and lists the injected errors', async (context) => {
  const data = writeArFaces();
  const {
    navigateTo,
    selectOption,
    getButton,
    getRegion,
    getConfusionCell,
    getRenderedIds,
    inspector,
    errors,
  } = await openImportedDataset(context, data);
  await navigateTo('Train');
  await selectOption('Preset', 'AR gender');
  expect(await getButton('filter 1: values').innerText()).toBe('1-7, 14-20');
  await getButton('Train').click();

  const { accuracy, scored } = await createCli().runJson('run', data, '--preset', 'ar-gender');
  expect({ accuracy, scored }).toEqual({ accuracy: 7 / 8, scored: 112 });
  const summary = await getRegion('Selected run').innerText();
  expect(summary).toContain('87.50%');
  expect(summary).toContain('112 trained on, 112 scored');

  await getButton('See 14 errors').click();
  await getConfusionCell('M', 'W').click();
  await waitUntil(async () => (await getRenderedIds()).sort()).toEqual(
    UNOCCLUDED_VIEWS.map((view) => `M-027-${String(view).padStart(2, '0')}.bmp`),
  );
  await waitUntil(() => inspector.innerText()).toMatch(/person\s+M-027/);
  expect(errors).toEqual([]);
});

test('the Train form builds a run configuration and reports an invalid option value', async (context) => {
  const { page, navigateTo, selectOption, getButton, getRegion } = await openImportedDataset(
    context,
    writeArFaces(),
  );
  async function checkValues(pickerName: string, firstValue: string, lastValue = firstValue) {
    await getButton(pickerName).click();
    await page.getByRole('checkbox', { name: firstValue, exact: true }).click();
    if (lastValue !== firstValue)
      await page
        .getByRole('checkbox', { name: lastValue, exact: true })
        .click({ modifiers: ['Shift'] });
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }

  await navigateTo('Train');
  await selectOption('Feature step 1', 'Gray pixels');
  await selectOption('Model', 'Logistic regression');
  await selectOption('Label', 'condition');
  await selectOption('Classes', 'Choose or merge labels');
  await checkValues('Class 1', 'smile');
  await checkValues('Class 2', 'rest');
  await getButton('Add a filter').click();
  await selectOption('filter 1: field', 'view');
  await checkValues('filter 1: values', '1', '4');
  await selectOption('Split', 'Train on chosen values');
  await selectOption('Train on: field', 'number');
  await checkValues('Train on: values', '22', '27');
  await getButton('Add a training filter').click();
  await selectOption('training filter 1: field', 'gender');
  await checkValues('training filter 1: values', 'W');

  await page.getByLabel('Logistic regression: c', { exact: true }).fill('plenty');
  await getButton('Train').click();
  expect(await page.getByRole('alert').innerText()).toContain('c=plenty');

  await page.getByLabel('Logistic regression: c', { exact: true }).fill('10');
  await getButton('Train').click();
  const summary = await getRegion('Selected run').innerText();
  expect(summary).toContain('features gray · model logistic:c=10');
  expect(summary).toContain('number=22-27');
  expect(summary).toContain('24 trained on, 16 scored');
});

test('the Train screen compares models, sweeps an option, and renames and deletes runs', async (context) => {
  const { page, navigateTo, selectOption, getButton, getRegion, errors } =
    await openImportedDataset(context, writeClassDirectories(['cat', 'dog', 'eel']));
  const rows = getRegion('Runs').locator('tbody tr');
  await navigateTo('Train');
  await selectOption('Model', 'Logistic regression');
  const modelCount = await page
    .getByRole('combobox', { name: 'Model', exact: true })
    .locator('option')
    .count();
  await getButton('Try all models').click();
  await getRegion('Selected run').waitFor();
  await waitUntil(() => rows.count()).toBe(modelCount);
  const accuracies = (await rows.locator('b').allInnerTexts()).map(parseFloat);
  expect(accuracies).toEqual(accuracies.toSorted((a, b) => b - a));

  await page.getByLabel('Run name').fill('<i>keeper</i>');
  await page.keyboard.press('Enter');
  await rows.getByText('<i>keeper</i>').waitFor();
  await getButton('Delete this run').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await waitUntil(() => rows.count()).toBe(modelCount - 1);

  await getButton('Sweep an option…').click();
  await page.getByLabel('Values').fill('0.5, 20');
  await page.keyboard.press('Enter');
  await page.getByRole('img', { name: /0\.5 gives .*%, 20 gives .*%/ }).waitFor();
  const useBestButton = page.getByRole('button', { name: /Use the best/ });
  const bestValue = (await useBestButton.innerText()).split(': ')[1];
  await useBestButton.click();
  expect(await page.getByLabel('Logistic regression: c', { exact: true }).inputValue()).toBe(
    bestValue,
  );
  expect(errors).toEqual([]);
});

test('training plots its loss, keeps the gallery usable and can be canceled', async (context) => {
  const { page, navigateTo, selectOption, getButton, getRegion, getInspectedId, gallery, errors } =
    await openImportedDataset(context, 'sample:mnist');
  await navigateTo('Train');
  await selectOption('Feature step 1', 'Pixels');
  await selectOption('Model', 'Logistic regression');
  await selectOption('Split', '20 folds');
  await getButton('Train').click();
  await getRegion('Training').getByRole('img', { name: /loss/ }).waitFor();

  await navigateTo('Data');
  await gallery.waitFor();
  await page.keyboard.press('End');
  await waitUntil(getInspectedId).toBe('test/9999');

  await page.reload();
  await navigateTo('Train');
  await getButton('Cancel').click();
  await page.getByText('Training was cancelled.').waitFor();
  await page.getByText('No runs yet').waitFor();

  await selectOption('Split', 'Default: the data’s own');
  await getButton('Train').click();
  expect(await getRegion('Selected run').innerText()).toContain('10,000 scored');
  expect(errors).toEqual([]);
});

test('the inspector shows a misclassified row’s decision path through a custom class tree', async (context) => {
  const { page, navigateTo, selectOption, getButton, getRegion, inspector, errors } =
    await openImportedDataset(context, 'sample:iris');
  await navigateTo('Train');
  await selectOption('Model', 'Logistic regression');
  await selectOption('Strategy', 'Tree of classes');
  await page.getByLabel('Tree of classes: shape').fill('(setosa,(versicolor,virginica))');
  await getButton('Train').click();
  await getButton(/^See \d+ errors/).click();
  await waitUntil(() => getRegion('Binary classifiers').innerText()).toMatch(
    /: versicolor, virginica\n[^]*: (versicolor|virginica) · the mistake/,
  );
  expect(await inspector.innerText()).toMatch(/petal.width\s+\d/);
  expect(errors).toEqual([]);
});

test('importing an external model’s predicted labels shows its errors without scores', async (context) => {
  const file = join(createTempDirectory(), 'predicted.csv');
  writeFileSync(file, 'id,predicted\ncat/a.bmp,dog\ncat/b.bmp,cat\ndog/a.bmp,dog\n');
  const { page, navigateTo, getButton, tiles, getRenderedIds } = await openImportedDataset(
    context,
    writeClassDirectories(['cat', 'dog']),
  );
  await navigateTo('Errors');
  await getButton('Import scores…').click();
  await page.getByLabel('File of scores').fill(file);
  await page.getByRole('dialog').getByRole('button', { name: 'Import', exact: true }).click();
  await waitUntil(getRenderedIds).toEqual(['cat/a.bmp']);
  await page.getByText('3 images, scored by an external model').waitFor();
  expect(await tiles.innerText()).not.toMatch(/\d/);
});
