import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '@core/math/random';
import { createCli, readCsv } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';

const ROW_COUNT = 500;
const getLabel = (row: number) => (row % 25 === 0 ? 'lesion' : 'normal');

function writeTable(header: string, getCells: (row: number) => unknown[]) {
  const file = join(createTempDirectory(), 'table.csv');
  const lines = Array.from({ length: ROW_COUNT }, (_, row) => [`r${row}`, ...getCells(row)].join());
  writeFileSync(file, [header, ...lines].join('\n'));
  return file;
}

function writeLesions() {
  const random = new Random(1);
  return writeTable('id,a,b,label', (row) => [
    random.normal() + (getLabel(row) === 'lesion' ? 1.5 : 0),
    random.normal(),
    getLabel(row),
  ]);
}

test('run reports auto’s balanced decision rule, and evaluate reproduces its confusion matrix from the predictions', async () => {
  const [cli, data, file] = [
    createCli(),
    writeLesions(),
    join(createTempDirectory(), 'predictions.csv'),
  ];
  const run = await cli.runJson('run', data, '--predictions', file);
  expect(run).toMatchObject({ positiveClass: null, decisionRule: { kind: 'balanced' } });
  expect(run.calibrationError).toBeLessThan(0.05);
  expect(run.perClass[0].recall).toBeGreaterThan(0.5);
  const rows = readCsv(file);
  const columnName = Object.keys(rows[0]).find((name) => name.includes('lesion'))!;
  const mean = rows.reduce((sum, row) => sum + Number(row[columnName]), 0) / ROW_COUNT;
  expect(Math.abs(mean - 0.04)).toBeLessThan(0.015);
  expect((await cli.runJson('evaluate', data, '--scores', file)).confusion).toEqual(run.confusion);
});

test('--threshold requires a positive class, which the output reports', async () => {
  const cli = createCli();
  const args = ['run', writeLesions(), '--model', 'gda', '--threshold', '0.3'];
  expect(await cli.runExpectingError(...args)).toContain('--positive');
  expect(await cli.runJson(...args, '--positive', 'lesion')).toMatchObject({
    positiveClass: 'lesion',
    decisionRule: { kind: 'threshold', threshold: 0.3 },
  });
  const { stdout } = await cli.run(...args, '--classes', 'lesion/rest');
  expect(stdout).toContain('Positive class: lesion');
});

test('--threshold with a single score column treats that column’s class as positive', async () => {
  const scoresFile = writeTable('id,p_lesion', (row) => [getLabel(row) === 'lesion' ? 0.4 : 0.1]);
  const args = ['evaluate', writeLesions(), '--scores', scoresFile, '--threshold', '0.3'];
  expect(await createCli().runJson(...args)).toMatchObject({
    positiveClass: 'lesion',
    accuracy: 1,
  });
});
