import { expect, test } from 'vitest';
import { computeCurvePoint, sortBinaryScores } from '@core/metrics/curves';
import { computeRate, RATES } from '@core/metrics/binary-confusion';
import {
  findThreshold,
  getThresholdSplit,
  type ThresholdTarget,
} from '@core/analysis/thresholds/threshold-search';
import { gatherValues, range } from '@core/math/matrix/indices';
import { Random } from '@core/math/random';
import type { ScoredPredictions } from '@core/data/predictions';
import { createScoredItems } from '../../../helpers/items';

const random = new Random(3);
const labels = [...range(400)].map((row) => row % 2);
const probabilities = labels.map((label) => 1 / (1 + Math.exp(1 - 2 * label + random.normal())));
const persons = labels.map((_, row) => Math.floor(row / 10));
const predictions = createScoredItems(
  labels,
  probabilities.map((probability) => [1 - probability, probability]),
  persons,
);

test('the tuning and held-out halves have no group in common, or no fold if ungrouped', () => {
  const ungroupedPredictions: ScoredPredictions = {
    ...predictions,
    groups: null,
    groupField: null,
    foldIndices: range(400).map((row) => row % 5),
  };
  for (const [run, units, unit] of [
    [predictions, predictions.groups!, 'group'],
    [ungroupedPredictions, ungroupedPredictions.foldIndices, 'fold'],
  ] as const) {
    const thresholdSplit = getThresholdSplit(run, 1);
    const tuningUnits = new Set(gatherValues(units, thresholdSplit.tuningRows));
    expect(thresholdSplit.unit).toBe(unit);
    expect(thresholdSplit.tuningRows.length + thresholdSplit.heldOutRows.length).toBe(400);
    expect(thresholdSplit.heldOutRows.filter((row) => tuningUnits.has(units[row]))).toHaveLength(0);
  }
});

test.each(RATES)(
  'threshold search finds the optimum for a target %s from the tuning half only',
  (rate) => {
    const target: ThresholdTarget = { rate, minimum: 0.9 };
    const { tuningPoint, heldOutPoint, interval } = findThreshold(predictions, 1, target);
    const thresholdSplit = getThresholdSplit(predictions, 1);
    const sortedScores = sortBinaryScores(predictions, 1, thresholdSplit.tuningRows);
    const feasiblePoints = probabilities
      .map((probability) => computeCurvePoint(sortedScores, probability))
      .filter((point) => computeRate(point, rate)! >= 0.9);
    const countName = rate === 'recall' ? 'tn' : 'tp';
    expect(computeRate(tuningPoint, rate)).toBeGreaterThanOrEqual(0.9);
    expect(tuningPoint[countName]).toBe(
      Math.max(...feasiblePoints.map((point) => point[countName])),
    );
    expect(heldOutPoint.tp + heldOutPoint.fp + heldOutPoint.fn + heldOutPoint.tn).toBe(
      thresholdSplit.heldOutRows.length,
    );
    expect(interval![0]).toBeLessThan(computeRate(heldOutPoint, rate)!);

    const values = predictions.values.slice();
    for (const row of thresholdSplit.heldOutRows) values[row * 2 + 1] = 1 - values[row * 2 + 1];
    const perturbedResult = findThreshold({ ...predictions, values }, 1, target);
    expect(perturbedResult.tuningPoint).toEqual(tuningPoint);
    expect(perturbedResult.heldOutPoint).not.toEqual(heldOutPoint);
  },
);

test('threshold search throws for an unreachable target or too few positive items', () => {
  const constantScores = createScoredItems(
    labels,
    labels.map(() => [0.5, 0.5]),
  );
  const target: ThresholdTarget = { rate: 'precision', minimum: 0.9 };
  expect(() => findThreshold(constantScores, 1, target)).toThrow(
    'No threshold gives "1" 90.0% precision',
  );
  const singlePositivePredictions = {
    ...constantScores,
    labels: constantScores.labels.map((_, row) => Number(row === 0)),
  };
  expect(() => findThreshold(singlePositivePredictions, 1, target)).toThrow(
    'Too few items have "1"',
  );
});
