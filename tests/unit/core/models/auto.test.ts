import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range, countByCode } from '@core/math/matrix/indices';
import { Random } from '@core/math/random';
import { auto } from '@core/models/auto/auto';
import { createInnerSplits } from '@core/models/auto/inner-splits';
import { scoreKernelRidge } from '@core/models/kernel-ridge/kernel-ridge';
import { fitNystroemKernelRidge } from '@core/models/kernel-ridge/nystroem';
import type { TrainingSet } from '@core/models/classifier';
import { formatNote } from '@core/util/notes';
import { createTestContext } from '../../../helpers/context';
import { createFilledMatrix } from '../../../helpers/matrices';

const context = createTestContext();

function generateTrainingSet(
  labels: Int32Array,
  columnCount: number,
  getValue: (row: number, column: number) => number,
): TrainingSet {
  const classes = Array.from({ length: Math.max(...labels) + 1 }, (_, label) => `${label}`);
  const features = createFilledMatrix(labels.length, columnCount, 'floats', getValue);
  return { features, labels, classes, groups: null };
}

/** Creates two overlapping classes with a Bayes-optimal balanced accuracy of 84%. */
function createOverlappingClasses(rowCount: number, positiveInterval: number, seed: number) {
  const random = new Random(seed);
  const labels = range(rowCount).map((row) => Number(row % positiveInterval === 0));
  return generateTrainingSet(labels, 4, (row) => random.normal() + labels[row]);
}

/** Creates one concentric ring per class, which is not linearly separable. */
function createRings(labels: Int32Array) {
  return generateTrainingSet(
    labels,
    2,
    (row, column) => (1 + labels[row]) * Math.sin(row + (column * Math.PI) / 2),
  );
}

function computeRecalls(labels: Int32Array, predicted: Int32Array) {
  const classCount = Math.max(...labels) + 1;
  const correctCounts = countByCode(
    labels.map((label, row) => (predicted[row] === label ? label : -1)),
    classCount,
  );
  return Array.from(
    countByCode(labels, classCount),
    (count, label) => correctCounts[label] / count,
  );
}

test('auto fits concentric rings with kernel ridge and reports the selection', async () => {
  const data = createRings(range(150).map((row) => row % 3));
  const model = await auto.fit(data, {}, context);
  expect((await auto.score(model, data.features, context)).predicted).toEqual(data.labels);
  expect(auto.summarize!(model).notes!.map(formatNote)[0]).toMatch(
    /^Chose kernel ridge regression \(gamma/,
  );
});

test('auto has a mean confidence within 0.03 of its accuracy', async () => {
  const model = await auto.fit(createOverlappingClasses(600, 2, 1), {}, context);
  const { features, labels } = createOverlappingClasses(4000, 2, 2);
  const { values, predicted } = await auto.score(model, features, context);
  const confidence = predicted.reduce((sum, label, row) => sum + values[row * 2 + label], 0) / 4000;
  const [negativeRecall, positiveRecall] = computeRecalls(labels, predicted);
  expect((negativeRecall + positiveRecall) / 2).toBeGreaterThan(0.81);
  expect(Math.abs(confidence - (negativeRecall + positiveRecall) / 2)).toBeLessThan(0.03);
});

test('auto has over 72% recall on both classes at 3% prevalence', async () => {
  const model = await auto.fit(createOverlappingClasses(1000, 33, 1), {}, context);
  const { features, labels } = createOverlappingClasses(2000, 2, 2);
  const { predicted } = await auto.score(model, features, context);
  expect(Math.min(...computeRecalls(labels, predicted))).toBeGreaterThan(0.72);
});

test('auto is not overconfident when groups contain duplicate rows', async () => {
  const labels = range(400).map((row) => (row >> 2) % 2);
  const createGroupedSet = (firstSeed: number) =>
    generateTrainingSet(labels, 10, (row, column) =>
      new Random(firstSeed + (row >> 2), column).normal(),
    );
  const groups = range(400).map((row) => row >> 2);
  const model = await auto.fit({ ...createGroupedSet(0), groups }, {}, context);
  const { values } = await auto.score(model, createGroupedSet(1000).features, context);
  expect(values.reduce((sum, value) => sum + Math.abs(value - 0.5), 0) / 800).toBeLessThan(0.12);
});

test('auto fits one item per class and warns that it is not calibrated', async () => {
  const data = generateTrainingSet(range(3), 5, (row, column) => Number(row === column));
  const model = await auto.fit(data, {}, context);
  expect((await auto.score(model, data.features, context)).predicted).toEqual(data.labels);
  expect(auto.summarize!(model).warnings!.map(formatNote)[0]).toMatch(/not calibrated/);
});

test.for(['equal', 'balanced'] as const)(
  'kernel ridge with 200 landmarks fits 3,000 rows (weights: %s)',
  async (weights) => {
    const data = createRings(range(3000).map((row) => (row % 20 === 0 ? 1 : (row % 2) * 2)));
    const model = await fitNystroemKernelRidge(
      data,
      200,
      { gamma: 3, ridge: 0.03, weights },
      context,
    );
    const { values } = await scoreKernelRidge(model, data.features, context);
    const errors = values.map((value, index) =>
      Math.abs(value - Number(data.labels[Math.floor(index / 3)] === index % 3)),
    );
    expect(Math.max(...errors)).toBeLessThan(0.1);
  },
);

test('inner splits never divide a group and keep every class in the training rows', async () => {
  const rows = fc.array(fc.tuple(fc.nat(4), fc.nat(8)), { minLength: 2, maxLength: 60 });
  await fc.assert(
    fc.property(rows, (pairs) => {
      const labels = Int32Array.from(pairs, ([label]) => label);
      const groups = Int32Array.from(pairs, ([, group]) => group);
      const data = { ...generateTrainingSet(labels, 1, () => 0), groups };
      for (const { trainingRows, validationRows } of createInnerSplits(
        data,
        new Float64Array(labels.length).fill(1),
        0,
      )) {
        const trainedGroups = new Set(trainingRows.map((row) => groups[row]));
        expect(validationRows.some((row) => trainedGroups.has(groups[row]))).toBe(false);
        expect(new Set(trainingRows.map((row) => labels[row]))).toEqual(new Set(labels));
        expect(trainingRows.length + validationRows.length).toBe(labels.length);
      }
    }),
    { seed: 1 },
  );
});
