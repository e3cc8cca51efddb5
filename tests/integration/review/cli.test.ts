import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { runConfigSchema } from '@core/training/run-config';
import { getRunConfigRows } from '@core/report/run-config-rows';
import type { RunSource } from '@core/analysis/run-result';
import { createCli } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { TWO_RUN_CLASSES, writeTwoRunFixture } from '../../helpers/two-run-fixture';

function writeReview(items: object[]) {
  const file = join(createTempDirectory(), 'review.json');
  const review = { format: 'offdiag-review', version: 1, reviewer: 'Second reader', items };
  writeFileSync(file, `\uFEFF${JSON.stringify(review, null, 2).replaceAll('\n', '\r\n')}`);
  return file;
}

async function exportReport(cli: ReturnType<typeof createCli>, data: string, ...options: string[]) {
  const file = join(createTempDirectory(), 'report.html');
  await cli.runJson('export', data, '--report', file, ...options);
  return readFileSync(file, 'utf8');
}

test('merge and export round-trip a review, and --private omits identifying content from the report', async () => {
  const { data, cli, items } = await writeTwoRunFixture();
  const { id, label } = items.find((item) => item.after.predicted !== item.label)!;
  const notes = [{ by: 'Second reader', text: 'a secret' }];
  const createLabelChange = (to: string) => ({ from: TWO_RUN_CLASSES[label], to });
  const firstReviewFile = writeReview([
    { id, label: createLabelChange('fox'), causes: ['glare'], notes },
  ]);
  expect(await cli.runJson('merge', data, firstReviewFile)).toMatchObject({
    labels: 1,
    causes: 1,
    notes: 1,
  });
  const secondReviewFile = writeReview([{ id, label: createLabelChange('gnu') }]);
  const conflicts = [{ id, ours: 'fox', theirs: 'gnu' }];
  expect(await cli.runJson('merge', data, secondReviewFile)).toMatchObject({
    labels: 0,
    conflicts,
  });
  expect(await cli.runJson('merge', data, secondReviewFile, '--theirs')).toMatchObject({
    conflicts,
  });

  const file = join(createTempDirectory(), 'mine.json');
  expect(await cli.runExpectingError('export', data, '--review', file)).toContain('--reviewer');
  await cli.runJson('export', data, '--review', file, '--reviewer', 'First reader');
  expect(JSON.parse(readFileSync(file, 'utf8')).items).toEqual([
    { id, label: createLabelChange('gnu'), causes: ['glare'], notes },
  ]);

  const [fullReport, privateReport] = [
    await exportReport(cli, data),
    await exportReport(cli, data, '--private'),
  ];
  for (const text of [
    'data:image',
    '.bmp',
    'a secret',
    'Second reader',
    'fog',
    'after.csv',
    basename(data),
  ]) {
    expect(fullReport).toContain(text);
    expect(privateReport).not.toContain(text);
  }
  for (const text of ['glare', 'weather', 'After 1 edit']) expect(privateReport).toContain(text);
});

test('a private report of a table shows none of its cells', async () => {
  const data = join(createTempDirectory(), 'patients.csv');
  const rows = Array.from({ length: 90 }, (_, index) => {
    const isOutlier = index % 3 === 0;
    return [
      `case-${index}`,
      isOutlier ? 77_001 + index : 11_001 + index,
      index % 2,
      (isOutlier ? index % 4 > 1 : index % 2) ? 'a' : 'b',
    ];
  });
  writeFileSync(data, ['id,income,sign,label', ...rows].join('\n'));
  const cli = createCli();
  await cli.runJson('run', data, '--model', 'logistic');
  const cellPattern = /case-\d|77,?0\d\d|patients/g;
  expect(await exportReport(cli, data)).toMatch(cellPattern);
  expect((await exportReport(cli, data, '--private')).match(cellPattern)).toBeNull();
});

test('a private report’s run configuration omits file names and field values', () => {
  const runConfig = runConfigSchema.parse({
    features: 'embed:model=/secret/a\\,secret.onnx+pca:dims=50',
    where: ['site=secret'],
    trainWhere: ['name=secret'],
    split: 'person=secret',
  });
  const run = {
    kind: 'trained',
    runConfig,
    split: 'Trained on person=secret, scored on the rest',
  } as Parameters<typeof getRunConfigRows>[0];
  expect(String(getRunConfigRows(run, false)).match(/secret/g)).toHaveLength(4);
  expect(String(getRunConfigRows(run, false))).toContain('model=a\\,secret.onnx');
  expect(String(getRunConfigRows(run, true))).not.toContain('secret');
  expect(String(getRunConfigRows(run, true))).toContain('embed:model=…+pca:dims=50');
});

test('a full report’s run configuration shows file names without their directories', () => {
  const runConfig = runConfigSchema.parse({
    features: 'embed:model=/private/nets/net.onnx+pca:dims=5',
  });
  const getReportRows = (origin?: { file: string }) => {
    const source: RunSource = origin
      ? {
          kind: 'external',
          runConfig: { ...runConfig, strategy: undefined },
          external: { ...origin, layout: '', mapping: {} },
        }
      : { kind: 'trained', runConfig };
    return Object.fromEntries(getRunConfigRows({ ...source, split: '5 folds' }, false));
  };
  expect(getReportRows().Features).toBe('embed:model=net.onnx+pca:dims=5');
  expect(getReportRows({ file: '/private/scores.csv' }).Model).toBe('scores.csv');
  expect(getReportRows({ file: 'C:\\private\\scores.csv' }).Model).toBe('scores.csv');
});
