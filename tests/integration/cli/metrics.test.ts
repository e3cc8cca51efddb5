import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { computeMcNemarPValue } from '@core/metrics/paired-tests';
import { createCli } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { TWO_RUN_CLASSES, writeTwoRunFixture } from '../../helpers/two-run-fixture';

test('compare and slices return results consistent with the imported scores', async () => {
  const { data, cli, items } = await writeTwoRunFixture();
  const filterByCorrectness = (wasCorrect: boolean, isCorrect: boolean) =>
    items.filter(
      ({ label, before, after }) =>
        (before.predicted === label) === wasCorrect && (after.predicted === label) === isCorrect,
    );
  const [fixedItems, brokenItems] = [
    filterByCorrectness(false, true),
    filterByCorrectness(true, false),
  ];
  expect(await cli.runJson('compare', data, 'before', '2')).toMatchObject({
    fixed: fixedItems.length,
    broken: brokenItems.length,
    stillWrong: filterByCorrectness(false, false).length,
    pValue: computeMcNemarPValue(fixedItems.length, brokenItems.length),
  });
  expect(await cli.runExpectingError('compare', data, '1', '7')).toContain('no run "7"');

  const { findings, dimensions } = await cli.runJson('slices', data, '--run', 'after');
  expect(findings).toMatchObject([{ dimension: 'weather', values: ['<b>fog</b>'], items: 24 }]);
  expect(dimensions.map(({ name }: { name: string }) => name)).toEqual([
    'label',
    'weather',
    'brightness',
    'contrast',
    'sharpness',
  ]);
  expect(await cli.runExpectingError('slices', data, '--by', 'mood')).toContain('"weather"');

  // Relabeling a broken item with the later run's prediction makes it a fixed item.
  const correctionsFile = join(createTempDirectory(), 'corrections.csv');
  const [{ id, after }] = brokenItems;
  writeFileSync(correctionsFile, `id,label\n${id},${TWO_RUN_CLASSES[after.predicted]}`);
  await cli.runJson('label', data, '--from', correctionsFile);
  expect(await cli.runJson('compare', data, '1', '2')).toMatchObject({
    fixed: fixedItems.length + 1,
    broken: brokenItems.length - 1,
  });
});

test('slices bins a numeric column with decimal commas and caches its measurements once', async () => {
  const rows = Array.from({ length: 300 }, (_, index) => {
    const [side, dose] = [index % 2, index / 10];
    const label = dose > 28.5 ? 1 - side : side;
    return `${side};${dose.toFixed(1).replace('.', ',')};${label ? 'yes' : 'no'}`;
  });
  const [file, projectDirectory] = [
    join(createTempDirectory(), 'trial.csv'),
    createTempDirectory(),
  ];
  writeFileSync(file, ['side;dose;label', ...rows].join('\n'));
  const cli = createCli();
  const run = await cli.runJson('run', file, '--model', 'logistic', '--project', projectDirectory);
  expect(run.folds.map(({ scored: scoredCount }: { scored: number }) => scoredCount)).toEqual([
    60, 60, 60, 60, 60,
  ]);
  expect(run).toMatchObject({
    topK: [],
    logLoss: expect.any(Number),
    calibrationError: expect.any(Number),
  });

  const sliceResult = await cli.runJson('slices', projectDirectory);
  expect(sliceResult.findings).toMatchObject([
    { dimension: 'dose', name: 'over 28.5', errorRate: 1 },
  ]);
  await cli.runJson('run', projectDirectory, '--model', 'bayes');
  await cli.runJson('slices', projectDirectory);
  expect(readdirSync(join(projectDirectory, 'offdiag-cache', 'measures'))).toHaveLength(1);
});
