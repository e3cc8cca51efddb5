import { expect, test } from 'vitest';
import { findConfusedPairs, normalizeConfusion } from '@core/metrics/confusion';
import { computeClassMetrics, averageNonNull } from '@core/metrics/classification';

// Stochastic gradient descent on MNIST, cross-validated.
const MNIST_CONFUSION = [
  [5578, 0, 22, 7, 8, 45, 35, 5, 222, 1],
  [0, 6410, 35, 26, 4, 44, 4, 8, 198, 13],
  [28, 27, 5232, 100, 74, 27, 68, 37, 354, 11],
  [23, 18, 115, 5254, 2, 209, 26, 38, 373, 73],
  [11, 14, 45, 12, 5219, 11, 33, 26, 299, 172],
  [26, 16, 31, 173, 54, 4484, 76, 14, 482, 65],
  [31, 17, 45, 2, 42, 98, 5556, 3, 123, 1],
  [20, 10, 53, 27, 50, 13, 3, 5696, 173, 220],
  [17, 64, 47, 91, 3, 125, 24, 11, 5421, 48],
  [24, 18, 29, 67, 116, 39, 1, 174, 329, 5152],
];

test('the top confused pair of the published MNIST matrix is 5 → 8', () => {
  expect(findConfusedPairs(MNIST_CONFUSION)[0]).toMatchObject({
    label: 5,
    predicted: 8,
    count: 482,
    rate: 482 / 5421,
  });
  const errors = normalizeConfusion(MNIST_CONFUSION, 'errors');
  expect(Math.max(...errors.flat().map(Number))).toBe(errors[5][8]);
  expect(errors.map((row, label) => row[label])).toEqual(new Array(10).fill(0));
});

const SPARSE_CONFUSION = [
  [3, 0, 1],
  [2, 0, 0],
  [0, 0, 0],
];

test('confusion matrix normalization returns null for an empty row or column', () => {
  expect(normalizeConfusion(SPARSE_CONFUSION, 'byLabel')).toEqual([
    [0.75, 0, 0.25],
    [1, 0, 0],
    [null, null, null],
  ]);
  expect(normalizeConfusion(SPARSE_CONFUSION, 'byPrediction')).toEqual([
    [0.6, null, 1],
    [0.4, null, 0],
    [0, null, 0],
  ]);
});

test('a class that is never predicted has no precision and an F1 of 0', () => {
  const metrics = computeClassMetrics(SPARSE_CONFUSION, ['a', 'b', 'c']);
  expect(metrics[1]).toEqual({ class: 'b', precision: null, recall: 0, f1: 0, support: 2 });
  expect(metrics[2]).toEqual({ class: 'c', precision: 0, recall: null, f1: 0, support: 0 });
  expect(averageNonNull(metrics.map(({ recall }) => recall))).toBe(0.375);
});

test('confused pairs rank 30 errors in 100 above 1 error in 2', () => {
  const pairs = findConfusedPairs([
    [1, 1],
    [30, 70],
  ]);
  expect(pairs.map(({ rate }) => rate)).toEqual([0.3, 0.5]);
});
