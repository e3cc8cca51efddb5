import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sharp } from 'sharp';
import { expect, test } from 'vitest';
import type { AuditJson } from '@main/cli/commands/audit';
import { createCli, readCsv } from '../../helpers/cli';
import { requireReferenceData, createTempDirectory } from '../../helpers/files';
import {
  createDigitImage,
  findDigitRows,
  writeDigitsWithLabelIssues,
  writeImageDirectory,
  writeIdxDigits,
} from '../../helpers/digits';

const FAST_RUN_ARGS = ['--features', 'pixels', '--model', 'logistic'];

const getFlaggedSuggestions = ({ labelIssues }: AuditJson) =>
  Object.fromEntries(
    labelIssues.filter(({ flagged }) => flagged).map(({ id, suggested }) => [id, suggested]),
  );

function writeTable(text: string) {
  const file = join(createTempDirectory(), 'table.csv');
  writeFileSync(file, text);
  return file;
}

test('audit reports label issues and duplicates, and run excludes training duplicates of test items', async () => {
  const { runJson, run } = createCli();
  const data = await writeDigitsWithLabelIssues();
  expect((await run('run', data, ...FAST_RUN_ARGS)).stdout).toContain('Left out 2 training copies');

  const result: AuditJson = await runJson('audit', data);
  expect(result.labelIssues).toHaveLength(155);
  expect(getFlaggedSuggestions(result)).toEqual({
    'train/3/zero.png': '0',
    'train/4/three.png': '3',
    'train/0/four.png': '4',
    'test/3/same.tif': '0',
  });
  expect(result.duplicates).toEqual([
    { ids: ['test/3/same.tif', 'train/0/3.png'], exact: true, conflict: true, crossesSplit: true },
    {
      ids: ['test/4/large.jpg', 'train/4/5.png'],
      exact: false,
      conflict: false,
      crossesSplit: true,
    },
  ]);

  const runAudit: AuditJson = await runJson('audit', data, '--run', '1');
  expect(runAudit.labelIssues).toHaveLength(32);
  expect(runAudit.labelIssues[0]).toMatchObject({
    id: 'test/3/same.tif',
    label: '3',
    suggested: '0',
  });
});

test('audit finds resized and recompressed duplicates of unlabeled digits without false positives', async () => {
  const rows = [1, 3, 7, 9].flatMap((label) => findDigitRows(label, 100));
  const transforms = [
    (image: Sharp) => image.jpeg({ quality: 40 }),
    (image: Sharp) => image.resize(21),
    (image: Sharp) => image.resize(64),
  ];
  const copiedRows = rows.filter((_, index) => index % 7 === 0);
  const data = await writeImageDirectory([
    ...rows.map((row): [string, Sharp] => [`${row}.png`, createDigitImage(row)]),
    ...copiedRows.map((row, index): [string, Sharp] => [
      `${row}.jpg`,
      transforms[index % 3](createDigitImage(row)),
    ]),
  ]);
  const { labelIssues, duplicates }: AuditJson = await createCli().runJson('audit', data);
  expect(labelIssues).toEqual([]);
  expect(duplicates.filter(({ ids }) => new Set(ids.map((id) => parseInt(id))).size > 1)).toEqual(
    [],
  );
  expect(duplicates.length / copiedRows.length).toBeGreaterThanOrEqual(0.95);
});

test('audit ranks duplicates of a mislabeled row among the top label issues', async () => {
  const rows = Array.from(
    { length: 120 },
    (_, row) => `${(row % 2) * 10 + row / 100},${'ab'[row % 2]}`,
  );
  const data = writeTable(['x,label', ...rows, '0.555,b', '0.555,b', '0.555,b'].join('\n'));
  const result: AuditJson = await createCli().runJson('audit', data, '--model', 'knn:k=1');
  expect(result.duplicates).toEqual([
    { ids: ['121', '122', '123'], exact: true, conflict: false, crossesSplit: false },
  ]);
  const topRankedIds = result.labelIssues.slice(0, 12).map(({ id }) => id);
  expect(topRankedIds).toEqual(expect.arrayContaining(['121', '122', '123']));
});

test.each([
  ['one class', 'x,label\n1,a\n2,a\n3,a', 0],
  ['one item per class', 'x,label\n1,a\n2,b', 0],
  ['two items per class', 'x,label\n1,a\n2,a\n8,b\n9,b', 4],
])('audit flags no label in a table with %s', async (_, text, scoredCount) => {
  const result: AuditJson = await createCli().runJson('audit', writeTable(text));
  expect(result.labelIssues.map(({ flagged }) => flagged)).toEqual(Array(scoredCount).fill(false));
});

test('audit --scores ranks MNIST’s validated label errors first and stores no run', async (context) => {
  const { runJson, runExpectingError } = createCli();
  const scoresFile = requireReferenceData(context, 'label-errors/mnist_test_set_pyx.npy');
  const validatedErrors = readCsv(
    requireReferenceData(context, 'label-errors/mnist_validated_errors.csv'),
  );
  const result: AuditJson = await runJson(
    'audit',
    'sample:mnist',
    '--where',
    'split=test',
    '--scores',
    scoresFile,
  );
  const ranks = validatedErrors.map(({ index }) =>
    result.labelIssues.findIndex(({ id }) => id === `test/${index}`),
  );
  expect(ranks.filter((rank) => rank >= 0 && rank < 50).length).toBeGreaterThanOrEqual(10);
  expect(ranks.filter((rank) => rank >= 0 && rank < 100)).toHaveLength(15);
  expect(result.duplicates.length).toBeLessThan(20);
  expect(await runExpectingError('audit', 'sample:mnist', '--run', '1')).toContain('no runs yet');
});

test('audit finds the three exact duplicate pairs with conflicting labels in TrashNet', async (context) => {
  const data = requireReferenceData(context, 'photos/trashnet');
  const fastArgs = ['--features', 'pixels:size=4', '--model', 'bayes'];
  const { duplicates }: AuditJson = await createCli().runJson('audit', data, ...fastArgs);
  expect(
    duplicates.filter(({ exact, conflict }) => exact && conflict).map(({ ids }) => ids),
  ).toEqual([
    ['glass/glass115.jpg', 'metal/metal91.jpg'],
    ['glass/glass176.jpg', 'plastic/plastic152.jpg'],
    ['glass/glass389.jpg', 'plastic/plastic332.jpg'],
  ]);
});

test('audit with default options flags the flipped labels among 3,400 images', async () => {
  // An odd step, since MNIST's rows alternate between neat and untidy writers.
  const isFlipped = (row: number) => row % 17 === 0;
  const data = writeIdxDigits(3400, (label, row) =>
    isFlipped(row) ? (label + 1 + (row % 9)) % 10 : label,
  );
  const flaggedIds = Object.keys(getFlaggedSuggestions(await createCli().runJson('audit', data)));
  const truePositives = flaggedIds.filter((id) => isFlipped(Number(id.split('/').at(-1))));
  expect(truePositives.length).toBeGreaterThan(185);
  expect(flaggedIds.length - truePositives.length).toBeLessThan(15);
});
