import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { downloadPngColors } from '../helpers/downloads';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { requireElectron } from '../helpers/window';

const CLASS_COUNT = 1000;
const getClassName = (index: number) => `kind ${index}`;

/**
 * Imports a run with 12 rows per class (2 for class 5). Class 900 has zero recall, with
 * all-distinct errors. Class 3 is often predicted as 700, and every tenth class has one error, 500
 * classes away.
 */
async function importRun() {
  const rows = Array.from({ length: CLASS_COUNT * 12 }, (_, id) => {
    const [label, indexInClass] = [Math.floor(id / 12), id % 12];
    let predicted = label;
    if (label % 10 === 1 && indexInClass === 0) predicted = (label + 500) % CLASS_COUNT;
    if (label === 900) predicted = 40 * indexInClass + 2;
    if (label === 3 && indexInClass < 8) predicted = 700;
    if (label === 5 && indexInClass === 0) predicted = 6;
    return { id, label, predicted, indexInClass };
  }).filter(({ label, indexInClass }) => label !== 5 || indexInClass < 2);
  const [data, scoresPath] = [
    join(createTempDirectory(), 'kinds.csv'),
    join(createTempDirectory(), 'guesses.csv'),
  ];
  const lines = rows.map(
    ({ id, label, indexInClass }) => `r${id},${indexInClass},${getClassName(label)}`,
  );
  writeFileSync(data, ['id,shot,label', ...lines].join('\n'));
  const predictions = rows.map(({ id, predicted }) => `r${id},${getClassName(predicted)}`);
  writeFileSync(scoresPath, ['id,predicted', ...predictions].join('\n'));
  const cli = createCli();
  await cli.runJson('evaluate', data, '--scores', scoresPath);
  return { data, home: cli.home };
}

test('the heatmap with 1,000 classes selects the worst cell, searches by class and exports a PNG', async (context) => {
  requireElectron(context);
  const { data, home } = await importRun();
  const {
    app,
    page,
    navigateTo,
    getButton,
    getConfusionCell,
    getRegion,
    getItemCountText,
    getRenderedIds,
    errors,
  } = await openImportedDataset(context, data, home);
  const getRowLabels = () => page.getByRole('rowheader').allTextContents();
  await navigateTo('Errors');
  expect(await getConfusionCell('kind 3', 'kind 700').getAttribute('aria-selected')).toBe('true');
  await waitUntil(getItemCountText).toBe('8 rows');
  expect(await getConfusionCell('kind 3', 'kind 700').getAttribute('class')).not.toContain(
    'uncertain',
  );

  await getRegion('Zero recall').getByRole('button', { name: 'kind 900' }).click();
  await waitUntil(getItemCountText).toBe('12 rows');
  expect(await page.getByRole('gridcell', { name: 'kind 900: 100.0% wrong' }).innerText()).toBe(
    '100%',
  );

  await page.getByLabel('Find a class').fill('Kind 511');
  await waitUntil(getRenderedIds).toEqual([`r${511 * 12}`]);
  expect((await getRowLabels()).slice(0, 2)).toEqual(['kind 511', 'kind 11']);
  await page.getByLabel('Find a class').fill('kind 5');
  expect(await getConfusionCell('kind 5', 'kind 6').getAttribute('class')).toContain('uncertain');
  await page.getByLabel('Find a class').fill('unicorn');
  await page.getByText('No such class').waitFor();

  await getButton('Show more classes').click();
  expect(await getRowLabels()).toHaveLength(16);
  await getButton('Show fewer classes').click();
  expect(await getRowLabels()).toHaveLength(10);

  // The PNG contains the white background and the error color at full intensity.
  await page.getByLabel('Find a class').fill('kind 3');
  expect(await downloadPngColors(app, getButton('Save as PNG: Heatmap'))).toEqual(
    expect.arrayContaining(['#ffffffff', '#e8601fff']),
  );
  expect(errors).toEqual([]);
});
