import { expect, test } from 'vitest';
import { getRow, sliceRows } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import type { ForestModel } from '@core/models/forest/forest';
import { createWorkerPool } from '@main/compute/worker-pool';
import { createTestContext } from '../../helpers/context';
import { createFilledMatrix } from '../../helpers/matrices';
import {
  computeAccuracy,
  createFloatMatrix,
  trainModel,
  createTrainingSet,
} from '../../helpers/models';

/** Creates Gaussian features, labeled by whether the first two columns lie within a circle. */
function createCircleData(rowCount: number, columnCount: number) {
  const random = new Random(1);
  const features = createFilledMatrix(rowCount, columnCount, 'floats', () => random.normal());
  const labels = Array.from({ length: rowCount }, (_, row) =>
    Number(Math.hypot(...getRow(features, row).subarray(0, 2)) < 1.2),
  );
  return { features, labels };
}

test('the forest depends on the seed and not on the number of threads', async () => {
  const { features, labels } = createCircleData(1500, 70);
  const trainForest = async (seed: number, threadCount: number) => {
    const workers = createWorkerPool('./out/main/worker.js', threadCount);
    const context = { ...createTestContext(seed), workers };
    return (await trainModel('forest:trees=30', createTrainingSet(features, labels), null, context))
      .model;
  };
  const singleThreadModel = await trainForest(0, 1);
  expect(await trainForest(0, 3)).toEqual(singleThreadModel);
  expect(await trainForest(1, 1)).not.toEqual(singleThreadModel);
});

test('the forest learns 2 informative columns of 64, reports progress and scores on threads', async () => {
  const { features, labels } = createCircleData(8000, 64);
  const fractions: (number | undefined)[] = [];
  const context = createTestContext();
  context.reportProgress = ({ fraction }) => fractions.push(fraction);
  const data = createTrainingSet(sliceRows(features, 0, 2000), labels.slice(0, 2000));
  const { score } = await trainModel('forest', data, null, context);
  const { predicted } = await score(sliceRows(features, 2000, 8000));
  // On such data scikit-learn gets 94%.
  expect(computeAccuracy(predicted, labels.slice(2000))).toBeGreaterThan(0.93);
  expect(fractions).toEqual(Array.from({ length: 100 }, (_, treeIndex) => (treeIndex + 1) / 100));
});

test('a split minimizes Gini impurity, with the threshold midway between adjacent values', async () => {
  const values = [-8, -2, 0, 3, 5];
  const labels = [0, 1, 1, 2, 2];
  const rows = Array.from({ length: 2000 }, (_, row) => row % 5);
  const data = createTrainingSet(
    createFloatMatrix(rows.map((index) => [values[index]])),
    rows.map((index) => labels[index]),
  );
  const { model } = await trainModel('forest:trees=1', data);
  expect([...(model as ForestModel).trees[0].thresholds]).toEqual([1.5, -5]);
});

test('identical rows share a leaf that predicts their class frequencies', async () => {
  const labels = Array.from({ length: 400 }, (_, row) => (row < 200 ? 2 : Number(row % 4 === 0)));
  const data = createTrainingSet(
    createFloatMatrix(labels.map((label) => [Number(label === 2)])),
    labels,
  );
  const { values } = await (await trainModel('forest', data)).score(createFloatMatrix([[0], [1]]));
  expect([...values]).toEqual([expect.closeTo(0.75, 1), expect.closeTo(0.25, 1), 0, 0, 0, 1]);
});

test('a column with more distinct values than ranks is split at the correct threshold', async () => {
  const labels = Array.from({ length: 70_000 }, (_, row) => Number(row >= 69_000));
  const features = createFilledMatrix(70_000, 1, 'floats', (row) => row - 30_000);
  const { score } = await trainModel('forest:trees=3', createTrainingSet(features, labels));
  expect([...(await score(createFloatMatrix([[-3e4], [38_990], [39_010]]))).predicted]).toEqual([
    0, 0, 1,
  ]);
});
