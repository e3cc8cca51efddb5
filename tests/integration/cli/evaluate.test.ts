import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli } from '../../helpers/cli';
import { requireReferenceData, createTempDirectory } from '../../helpers/files';

const cli = createCli();

test('evaluate matches the published MNIST probabilities to the test split', async (context) => {
  const scoresFile = requireReferenceData(context, 'label-errors/mnist_test_set_pyx.npy');
  expect(await cli.runJson('evaluate', 'sample:mnist', '--scores', scoresFile)).toMatchObject({
    scored: 10_000,
    accuracy: 0.9913,
  });
});

test('evaluate reproduces a run’s metrics from its predictions file', async () => {
  const file = join(createTempDirectory(), 'predictions.csv');
  const { confusion, auc } = await cli.runJson(
    'run',
    'sample:iris',
    '--model',
    'knn:k=4',
    '--predictions',
    file,
  );
  expect(await cli.runJson('evaluate', 'sample:iris', '--scores', file)).toMatchObject({
    confusion,
    auc,
    warnings: [],
  });
});

test('evaluate reuses the stored column mapping and fills missing labels from the truth column', async () => {
  const directory = createTempDirectory();
  const [data, firstFile, secondFile] = ['data.csv', 'first.csv', 'second.csv'].map((name) =>
    join(directory, name),
  );
  writeFileSync(data, 'id,size,label\na,1.5,1\nb,2.5,2\nc,3.5,10\nd,4.5,\n');
  writeFileSync(firstFile, 'id,truth,0,1,2\na,1,1,0,0\nb,2,0,0,1\nc,10,0,1,0\nd,10,0,1,0\n');
  writeFileSync(secondFile, readFileSync(firstFile));

  expect(await cli.runExpectingError('evaluate', data, '--scores', firstFile)).toMatch(
    /first\.csv.*ambiguous/,
  );
  expect((await cli.runJson('info', data)).labeled).toBe(3);
  await cli.runJson('evaluate', data, '--scores', firstFile, '--columns', '1,10,2');
  expect((await cli.runJson('info', data)).labeled).toBe(4);
  expect(await cli.runJson('evaluate', data, '--scores', secondFile)).toMatchObject({
    run: '2',
    accuracy: 1,
  });
});
