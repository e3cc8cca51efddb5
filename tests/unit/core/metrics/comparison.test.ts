import { expect, test } from 'vitest';
import { orderClassesByClustering } from '@core/metrics/class-order';
import { comparePredictions, pairRuns } from '@core/metrics/comparison';
import { range } from '@core/math/matrix/indices';
import { createScoredItems } from '../../../helpers/items';

/** Creates a run from two-letter outcomes: the label, then the predicted class. */
function createRun(classes: string, keys: number[], outcomes: string[], groups?: number[]) {
  const labels = outcomes.map(([label]) => classes.indexOf(label));
  const rows = outcomes.map(([, predicted]) =>
    [...classes].map((name) => Number(name === predicted)),
  );
  return {
    ...createScoredItems(labels, rows, groups),
    classes: [...classes],
    keys: Int32Array.from(keys),
  };
}

test('run comparison matches classes by name and counts unpaired items', () => {
  const baselineRun = createRun('bcd', [0, 1, 2, 3, 5, 6], ['bb', 'bd', 'cc', 'cb', 'dd', 'cc']);
  const candidateRun = createRun(
    'abc',
    [1, 2, 3, 4, 5, 6, 7],
    ['bb', 'ca', 'ca', 'aa', 'aa', 'cc', 'ab'],
  );
  expect(comparePredictions(pairRuns(baselineRun, candidateRun))).toMatchObject({
    classes: ['a', 'b', 'c', 'd'],
    comparedCount: 4,
    fixed: 1,
    broken: 1,
    stillWrong: 1,
    stillRight: 1,
    leftOut: { onlyBefore: 1, onlyAfter: 2, labelsDiffer: 1 },
  });
});

test('run comparison throws when the runs have no common item or class', () => {
  const run = createRun('ab', [0], ['aa']);
  expect(() => comparePredictions(pairRuns(run, createRun('ab', [1], ['aa'])))).toThrow(
    'no item in common',
  );
  expect(() => comparePredictions(pairRuns(run, createRun('xy', [0], ['xx'])))).toThrow(
    'different classes',
  );
});

test('run comparison treats 30 fixed items in one group as one observation', () => {
  const keys = [...range(60)];
  const persons = keys.map((key) => Math.floor(key / 30));
  const baselineRun = createRun(
    'ab',
    keys,
    persons.map((person) => (person === 0 ? 'ab' : 'aa')),
  );
  const correctOutcomes = keys.map(() => 'aa');
  expect(
    comparePredictions(pairRuns(baselineRun, createRun('ab', keys, correctOutcomes))).pValue,
  ).toBeCloseTo(2 ** -29, 15);
  expect(
    comparePredictions(pairRuns(baselineRun, createRun('ab', keys, correctOutcomes, persons))),
  ).toMatchObject({
    test: 'permutation',
    pValue: 1,
  });
});

test('class ordering keeps confused classes adjacent and ranks clusters by total error weight', () => {
  const clusterLinks = [10, 11, 12, 13, 14].map((predicted) => ({
    label: 900,
    predicted,
    weight: 0.2,
  }));
  const pairLinks = [{ label: 3, predicted: 700, weight: 0.6 }];
  const order = orderClassesByClustering(1000, [...pairLinks, ...clusterLinks]);
  expect(new Set(order.slice(0, 6))).toEqual(new Set([900, 10, 11, 12, 13, 14]));
  expect(order.slice(6, 9)).toEqual([3, 700, 0]);
});
