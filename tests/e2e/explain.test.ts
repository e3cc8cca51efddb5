import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli, readCsv } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { writeTwoRunFixture } from '../helpers/two-run-fixture';
import { requireElectron } from '../helpers/window';
import { writeClassDirectories } from './synthetic-datasets';

test('the inspector explains an error with its fold’s model, and the model summary shows weights and class means', async (context) => {
  requireElectron(context);
  const data = writeClassDirectories(['cat', 'dog', 'eel']);
  const cli = createCli();
  const file = join(createTempDirectory(), 'predictions.csv');
  const runArgs = ['--features', 'pixels', '--model', 'logistic', '--split', 'kfold:3'];
  await cli.runJson('run', data, ...runArgs, '--predictions', file);
  const rows = readCsv(file);
  const misclassifiedRow = rows.find(({ id }) => id === 'cat/a.bmp')!;
  const { page, errors, navigateTo, getRegion, getButton, getInspectedId } =
    await openImportedDataset(context, data, cli.home);

  await navigateTo('Errors');
  await waitUntil(getInspectedId).toBe('cat/a.bmp');
  const explanation = getRegion('Why this prediction');
  await waitUntil(() => explanation.innerText()).toContain(
    'Orange pixels argue for dog, green for cat.',
  );
  const margin = Number(/Margin \+([\d.]+)/.exec(await explanation.innerText())![1]);
  expect(margin).toBeCloseTo(
    Math.log(Number(misclassifiedRow.dog) / Number(misclassifiedRow.cat)),
    1,
  );
  const maxAttributionIndex = await explanation
    .locator('canvas')
    .evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext('2d')!.getImageData(0, 0, 8, 8);
      return data.filter((_, index) => index % 4 === 3).indexOf(255);
    });
  // Pixel 1 is bright in the dog images, and BMP stores rows bottom-up.
  expect(maxAttributionIndex).toBe(7 * 8 + 1);

  const neighbors = getRegion('Nearest training images').getByRole('button');
  await waitUntil(() => neighbors.count()).toBe(5);
  const ids = await neighbors.evaluateAll((elements) =>
    elements.map((element) => element.title.split(',')[0]),
  );
  // Two of the six dogs are in this image's fold, so its model is trained on four.
  expect(ids.map((id) => id.startsWith('dog/'))).toEqual([true, true, true, true, false]);
  await neighbors.first().click();
  await page.getByRole('dialog').getByRole('img', { name: ids[0] }).waitFor();
  await page.keyboard.press('Escape');

  await navigateTo('Train');
  await getButton('Model summary…').click();
  for (const section of ['Weights', 'Class means']) {
    await waitUntil(() => getRegion(section).locator('figure').allInnerTexts()).toEqual([
      'cat',
      'dog',
      'eel',
    ]);
    expect(await getRegion(section).getByRole('img').count()).toBe(3);
  }
  expect(errors).toEqual([]);
});

test('the inspector shows column attributions and nearest neighbors for a table row, and escapes HTML', async (context) => {
  requireElectron(context);
  const data = join(createTempDirectory(), 'rows.csv');
  const lines = Array.from({ length: 40 }, (_, row) => {
    const label = row % 2 === 0 && row > 0 ? '<i>low</i>' : 'high';
    return `${(row % 2) + 0.013 * row},${(row % 3) / 100},${label}`;
  });
  writeFileSync(data, ['<b>size</b>,noise,label', ...lines].join('\n'));
  const cli = createCli();
  await cli.runJson(
    'run',
    data,
    '--features',
    'columns',
    '--model',
    'knn:k=3',
    '--split',
    'kfold:4',
  );
  const { errors, navigateTo, getRegion, getBarRows } = await openImportedDataset(
    context,
    data,
    cli.home,
  );

  await navigateTo('Errors');
  await waitUntil(async () => (await getBarRows('Why this prediction'))[0]?.[0]).toBe(
    '<b>size</b>',
  );
  const neighbors = getRegion('Nearest training rows').getByRole('button');
  await waitUntil(() => neighbors.allInnerTexts()).toEqual(
    Array(3).fill(expect.stringMatching(/^Row \d+\n<i>low<\/i>\n0\.\d+$/)),
  );
  expect(errors).toEqual([]);
});

test('the inspector omits explanations for imported scores and logs no error', async (context) => {
  requireElectron(context);
  const { data, cli } = await writeTwoRunFixture();
  const { errors, navigateTo, getRegion, inspector } = await openImportedDataset(
    context,
    data,
    cli.home,
  );
  await navigateTo('Errors');
  await getRegion('Probabilities').waitFor();
  expect(await inspector.getByRole('img').count()).toBe(1);
  expect(await inspector.getByRole('region', { name: /Why|Nearest/ }).count()).toBe(0);
  expect(errors).toEqual([]);
});
