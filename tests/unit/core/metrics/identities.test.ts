import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeAucByClass } from '@core/metrics/auc';
import { orderClassesByClustering } from '@core/metrics/class-order';
import { comparePredictions, pairRuns } from '@core/metrics/comparison';
import { computeConfusionMatrix } from '@core/metrics/confusion';
import {
  computeCurve,
  computeCurvePoint,
  sortBinaryScores,
  roundThreshold,
} from '@core/metrics/curves';
import { computeOneVsRestCounts, computeRate } from '@core/metrics/binary-confusion';
import { sumValues } from '@core/metrics/interval';
import { computeClassMetrics, computeMetrics } from '@core/metrics/classification';
import { computeMcNemarPValue, computeSignFlipPValue } from '@core/metrics/paired-tests';
import { computeReliabilityBins } from '@core/metrics/probabilities';
import { createOutcomeGetter } from '@core/analysis/thresholds/threshold-search';
import { range } from '@core/math/matrix/indices';
import type { ScoredPredictions } from '@core/data/predictions';
import { createScoredItems } from '../../../helpers/items';

const CLASS_COUNT = 6;

/** Normalized small vote counts, so that ties are common. */
const probabilities = fc
  .array(fc.integer({ min: 1, max: 4 }), { minLength: CLASS_COUNT, maxLength: CLASS_COUNT })
  .map((votes) => votes.map((vote) => vote / sumValues(votes)));

/** Two runs on the same items, in three folds. */
const runs = fc
  .array(fc.tuple(fc.nat(CLASS_COUNT - 1), probabilities, probabilities), {
    minLength: 4,
    maxLength: 40,
  })
  .map((rows) =>
    ([1, 2] as const).map((runIndex): ScoredPredictions => ({
      ...createScoredItems(
        rows.map(([label]) => label),
        rows.map((row) => row[runIndex]),
      ),
      foldIndices: range(rows.length).map((row) => row % 3),
    })),
  );

function createPropertyTest<Value>(
  arbitrary: fc.Arbitrary<Value>,
  assertProperty: (value: Value) => void,
) {
  return () => fc.assert(fc.property(arbitrary, assertProperty), { seed: 1, numRuns: 60 });
}

test(
  'accuracy is the weighted mean of recalls, of folds and of confidence bins',
  createPropertyTest(runs, ([run]) => {
    const { accuracy, scoredCount, folds, topK, calibrationError } = computeMetrics(run);
    const perClass = computeClassMetrics(
      computeConfusionMatrix(run.labels, run.predicted, CLASS_COUNT),
      run.classes,
    );
    const bins = computeReliabilityBins(run);
    for (const parts of [
      perClass.map(({ recall, support }) => (recall ?? 0) * support),
      folds.map((fold) => fold.accuracy * fold.scoredCount),
      bins.map((bin) => bin.accuracy * bin.count),
    ]) {
      expect(sumValues(parts) / scoredCount).toBeCloseTo(accuracy, 12);
    }
    const confidence = sumValues(bins.map((bin) => bin.confidence * bin.count)) / scoredCount;
    expect(calibrationError! + 1e-12).toBeGreaterThan(Math.abs(confidence - accuracy));
    const topKAccuracies = topK.map((top) => top.accuracy);
    expect(topKAccuracies).toEqual(topKAccuracies.toSorted((a, b) => a - b));
  }),
);

test(
  'each error is one false positive and one false negative, and F1 is the harmonic mean',
  createPropertyTest(runs, ([run]) => {
    const confusion = computeConfusionMatrix(run.labels, run.predicted, CLASS_COUNT);
    const oneVsRestCounts = computeOneVsRestCounts(confusion);
    expect(sumValues(oneVsRestCounts.map(({ fp }) => fp))).toBe(computeMetrics(run).errorCount);
    expect(sumValues(oneVsRestCounts.map(({ fn }) => fn))).toBe(computeMetrics(run).errorCount);
    computeClassMetrics(confusion, run.classes).forEach(({ f1 }, index) => {
      if (oneVsRestCounts[index].tp === 0) return;
      const inverses = (['precision', 'recall'] as const).map(
        (rate) => 1 / computeRate(oneVsRestCounts[index], rate)!,
      );
      expect(f1).toBeCloseTo(2 / sumValues(inverses), 12);
    });
  }),
);

test(
  'a curve’s AUC is invariant to downsampling, and each point has the confusion counts of its threshold',
  createPropertyTest(runs, ([run]) => {
    const sortedScores = sortBinaryScores(run, 0);
    const { points, ...areas } = computeCurve(sortedScores);
    expect(areas.auc).toBe(computeAucByClass(run.labels, run.values, CLASS_COUNT)[0]);
    const downsampledCurve = computeCurve(sortedScores, 0.3);
    expect(downsampledCurve).toMatchObject(areas);
    expect(points).toEqual(expect.arrayContaining(downsampledCurve.points));
    for (const point of points) {
      const { threshold } = roundThreshold(sortedScores, point);
      const counts = { tp: 0, fp: 0, fn: 0, tn: 0 };
      for (const row of run.labels.keys()) counts[createOutcomeGetter(run, 0, threshold)(row)]++;
      expect(point).toMatchObject(counts);
      expect(computeCurvePoint(sortedScores, point.threshold)).toEqual(point);
      expect(String(threshold).length).toBeLessThan(8);
    }
  }),
);

test(
  'run comparison is symmetric and accounts for both runs’ errors',
  createPropertyTest(runs, ([baselineRun, candidateRun]) => {
    const {
      fixed: fixedCount,
      broken: brokenCount,
      stillWrong: stillWrongCount,
      pValue,
      cells,
    } = comparePredictions(pairRuns(baselineRun, candidateRun));
    expect(comparePredictions(pairRuns(candidateRun, baselineRun))).toMatchObject({
      fixed: brokenCount,
      broken: fixedCount,
      pValue,
    });
    expect(fixedCount + stillWrongCount).toBe(computeMetrics(baselineRun).errorCount);
    expect(brokenCount + stillWrongCount).toBe(computeMetrics(candidateRun).errorCount);
    const confusion = computeConfusionMatrix(
      candidateRun.labels,
      candidateRun.predicted,
      CLASS_COUNT,
    );
    for (const cell of cells) expect(cell.after).toBe(confusion[cell.label][cell.predicted]);
    expect(comparePredictions(pairRuns(candidateRun, candidateRun))).toMatchObject({
      fixed: 0,
      broken: 0,
      pValue: 1,
    });
  }),
);

function createGains(fixedCount: number, brokenCount: number) {
  return new Int32Array(fixedCount + brokenCount).fill(1).fill(-1, fixedCount);
}

test(
  'the permutation test equals McNemar’s test with one group per item',
  createPropertyTest(fc.tuple(fc.nat(200), fc.nat(200)), ([fixedCount, brokenCount]) => {
    expect(
      computeSignFlipPValue(createGains(fixedCount, brokenCount)) /
        computeMcNemarPValue(fixedCount, brokenCount),
    ).toBeCloseTo(1, 9);
  }),
);

test('the permutation test matches McNemar’s test to four decimals with too many groups to enumerate', () => {
  expect(computeSignFlipPValue(createGains(20_300, 20_000))).toBeCloseTo(
    computeMcNemarPValue(20_300, 20_000),
    4,
  );
});

test(
  'class ordering returns a permutation of the classes',
  createPropertyTest(
    fc.array(fc.record({ label: fc.nat(29), predicted: fc.nat(29), weight: fc.nat(5) }), {
      maxLength: 80,
      size: 'max',
    }),
    (links) => {
      expect(orderClassesByClustering(30, links).sort((a, b) => a - b)).toEqual([...range(30)]);
    },
  ),
);
