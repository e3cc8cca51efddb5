import { describe, expect, test } from 'vitest';
import { getRow, sliceRows, takeRows, type Matrix } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import type { Scores } from '@core/data/predictions';
import { classifiers } from '@core/models/registry';
import { strategies } from '@core/models/multiclass/strategies';
import { deserializeCbor, serializeCbor } from '@main/platform/cbor';
import { createIdentityCodec } from '@core/util/codec';
import { createFilledMatrix, splitIntoBlocks } from '../../../helpers/matrices';
import {
  computeAccuracy,
  computeMaxAbsError,
  listKeyPaths,
  trainModel,
  createTrainingSet,
} from '../../../helpers/models';

const OTHER_SETTINGS = [
  'sgd:loss=log',
  'knn:p=1,weights=distance',
  'knn:p=inf,weights=balanced',
  'gda:covariance=class',
  'bayes:kind=bernoulli',
  'bayes:kind=categorical',
  'forest:trees=20,weights=balanced',
];
const modelCases: { spec: string; strategy: string | null }[] = [
  ...[...classifiers.map(({ name }) => name), ...OTHER_SETTINGS].map((spec) => ({
    spec,
    strategy: null,
  })),
  ...[...strategies.map(({ name }) => name), 'ovo:by=sum'].flatMap((strategy) =>
    ['logistic', 'gda', 'knn:k=3'].map((spec) => ({ spec, strategy })),
  ),
  { spec: 'sgd', strategy: 'ovo' },
  { spec: 'perceptron', strategy: 'ovr' },
  { spec: 'forest:trees=20', strategy: 'tree' },
];

/** Creates bytes of four levels. Each class has high values in its own columns, flipped at rate `noiseRate`. */
function createPatterns(labels: number[], columnCount: number, seed: number, noiseRate = 0.05) {
  const random = new Random(seed);
  const features = createFilledMatrix(labels.length, columnCount, 'bytes', (row, column) => {
    const isBright = (column % 4 === labels[row]) !== random.uniform() < noiseRate;
    return (isBright ? 204 : 0) + 51 * random.nextInt(2);
  });
  return createTrainingSet(features, labels);
}

function mapValues(
  matrix: Matrix,
  mapValue: (value: number, row: number, column: number) => number,
) {
  return createFilledMatrix(matrix.rowCount, matrix.columnCount, 'floats', (row, column) =>
    mapValue(getRow(matrix, row)[column] / 255, row, column),
  );
}

const createCyclicLabels = (rowCount: number, classCount: number) =>
  Array.from({ length: rowCount }, (_, index) => index % classCount);
const data = createPatterns(createCyclicLabels(120, 4), 16, 1);
const testSet = createPatterns(createCyclicLabels(40, 4), 16, 2);

function expectValidScores(
  { kind, values, predicted }: Scores,
  rowCount: number,
  classCount: number,
) {
  expect([predicted.length, values.length]).toEqual([rowCount, rowCount * classCount]);
  expect(values.every(Number.isFinite)).toBe(true);
  predicted.forEach((label, row) => {
    const rowScores = values.subarray(row * classCount, (row + 1) * classCount);
    expect(rowScores[label]).toBe(Math.max(...rowScores));
    if (kind === 'score') return;
    expect(Math.min(...rowScores)).toBeGreaterThanOrEqual(0);
    expect(rowScores.reduce((sum, value) => sum + value)).toBeCloseTo(1, 9);
  });
}

describe.each(modelCases)('$spec, strategy $strategy', ({ spec, strategy }) => {
  const fit = (trainingSet = data) => trainModel(spec, trainingSet, strategy);
  let fittedModel: ReturnType<typeof fit> | undefined;
  const getFittedModel = () => (fittedModel ??= fit());

  async function fitAndScore(trainingSet: typeof data, features: Matrix) {
    const scores = await (await fit(trainingSet)).score(features);
    expectValidScores(scores, features.rowCount, trainingSet.classes.length);
    return scores;
  }

  test('predicts held-out rows and does not mutate its input', async () => {
    const dataCopy = structuredClone(data);
    const { predicted } = await fitAndScore(dataCopy, testSet.features);
    // With the Chebyshev distance, one noisy column dominates the others.
    expect(computeAccuracy(predicted, testSet.labels)).toBeGreaterThan(
      spec.includes('inf') ? 0.5 : 0.85,
    );
    expect(dataCopy).toEqual(data);
  });

  test('returns identical scores after a refit and after a codec round trip', async () => {
    const { model, codec, score } = await getFittedModel();
    const expected = await score(testSet.features);
    expect(await (await fit()).score(testSet.features)).toEqual(expected);
    const decodedModel = codec.decode(
      deserializeCbor(
        createIdentityCodec(),
        serializeCbor(createIdentityCodec(), codec.encode(model)),
      ),
    );
    expect(decodedModel).toEqual(model);
    expect(await score(testSet.features, decodedModel)).toEqual(expected);
  });

  test('keeps its stored keys', async () => {
    const { model, codec } = await getFittedModel();
    expect(listKeyPaths(codec.encode(model)).join(' ')).toMatchSnapshot();
  });

  test('scores a row independently of the other rows in the batch', async () => {
    const { score } = await getFittedModel();
    const allScores = await score(testSet.features);
    for (const rows of [[31, 2, 17], [5]]) {
      const subsetScores = await score(takeRows(testSet.features, Int32Array.from(rows)));
      const expected = rows.flatMap((row) => [...allScores.values.subarray(4 * row, 4 * row + 4)]);
      expect(computeMaxAbsError(subsetScores.values, expected)).toBeLessThan(1e-4);
    }
    expect((await score(sliceRows(testSet.features, 0, 0))).predicted).toHaveLength(0);
  });

  test('returns the same scores for single-block and multi-block matrices', async () => {
    const singleBlockScores = await (await getFittedModel()).score(testSet.features);
    const features = splitIntoBlocks(data.features, 7);
    const multiBlockScores = await fitAndScore(
      { ...data, features },
      splitIntoBlocks(testSet.features, 9),
    );
    expect(computeMaxAbsError(multiBlockScores.values, singleBlockScores.values)).toBeLessThan(
      2e-3,
    );
  });

  test('returns the same scores for bytes and the equivalent floats', async () => {
    const { score } = await getFittedModel();
    const byteScores = await score(testSet.features);
    const features = mapValues(data.features, (value) => value);
    const queries = mapValues(testSet.features, (value) => value);
    const floatScores = await fitAndScore({ ...data, features }, queries);
    expect(computeAccuracy(floatScores.predicted, byteScores.predicted)).toBeGreaterThanOrEqual(
      0.95,
    );
    // Rounding breaks ties between distances, and changes the trajectory of a stochastic fit.
    if (/knn|sgd|perceptron/.test(spec)) return;
    expect(computeMaxAbsError(floatScores.values, byteScores.values)).toBeLessThan(2e-3);
    expect(computeMaxAbsError((await score(queries)).values, byteScores.values)).toBeLessThan(1e-4);
  });

  test('stays accurate with constant or duplicate columns', async () => {
    const addDegenerateColumns = (matrix: Matrix) =>
      mapValues(matrix, (value, row, column) =>
        column < 2 ? 7 * column : column === 2 ? getRow(matrix, row)[3] / 255 : value,
      );
    const trainingSet = { ...data, features: addDegenerateColumns(data.features) };
    const { predicted } = await fitAndScore(trainingSet, addDegenerateColumns(testSet.features));
    expect(computeAccuracy(predicted, testSet.labels)).toBeGreaterThan(
      spec.includes('inf') ? 0.5 : 0.8,
    );
  });

  test('returns finite scores when all training rows are identical', async () => {
    await fitAndScore({ ...data, features: mapValues(data.features, () => 3) }, testSet.features);
  });

  test('fits data with more columns than rows', async () => {
    const [trainingSet, queries] = [1, 2].map((seed) =>
      createPatterns(createCyclicLabels(24, 4), 300, seed, 0),
    );
    expect(
      computeAccuracy((await fitAndScore(trainingSet, queries.features)).predicted, queries.labels),
    ).toBe(1);
  });

  test('fits data where one class, or every class, has a single item', async () => {
    const trainingSet = createPatterns([...createCyclicLabels(60, 3), 3], 16, 3, 0);
    const { predicted } = await fitAndScore(trainingSet, trainingSet.features);
    expect(computeAccuracy(predicted.subarray(0, 60), trainingSet.labels)).toBe(1);
    await fitAndScore(createPatterns([0, 1], 16, 4), testSet.features);
  });

  test('separates two classes with zero variance', async () => {
    const labels = createCyclicLabels(40, 2);
    const features = createFilledMatrix(40, 2, 'floats', (row) => labels[row]);
    const { predicted } = await fitAndScore(createTrainingSet(features, labels), features);
    expect([...predicted]).toEqual(labels);
  });

  test('returns finite scores far from the training rows', async () => {
    const distantFeatures = mapValues(testSet.features, (value) => 1e6 * (value - 0.5));
    expectValidScores(
      await (await getFittedModel()).score(distantFeatures),
      distantFeatures.rowCount,
      4,
    );
  });
});

const weightedClassifiers = classifiers.filter(({ options }) => 'weights' in options.shape);

// A fully grown tree has pure leaves regardless of the weights, unless rows are identical.
test.each(weightedClassifiers)(
  '$name has higher recall on a rare class with balanced weights',
  async ({ name }) => {
    const random = new Random(5);
    const labels = Array.from({ length: 600 }, (_, row) => Number(row % 12 === 0));
    const features = createFilledMatrix(600, 2, 'floats', (row) =>
      Math.round(labels[row] + random.normal()),
    );
    const computeRecall = async (spec: string) => {
      const { predicted } = await (
        await trainModel(spec, createTrainingSet(features, labels))
      ).score(features);
      return predicted.filter((label, row) => label && labels[row]).length / 50;
    };
    expect(await computeRecall(`${name}:weights=balanced`)).toBeGreaterThan(
      (await computeRecall(name)) + 0.1,
    );
  },
);
