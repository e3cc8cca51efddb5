import { countBelow } from '../math/matrix/indices';
import {
  getClassRank,
  hasAllClassScores,
  getScore,
  getRowScores,
  type ScoredPredictions,
} from '../data/predictions';

const TOP_KS = [2, 3, 5];
const SAMPLE_ROW_COUNT = 200;
const BIN_WIDTH = 0.1;
/** A confidence equal to an edge belongs to the lower bin. */
const INNER_EDGES = Array.from({ length: 9 }, (_, edge) => (edge + 1) * BIN_WIDTH);

export interface TopKAccuracy {
  k: number;
  accuracy: number;
}

/** The predictions with confidence in (from, to]. */
export interface ReliabilityBin {
  bin: number;
  from: number;
  to: number;
  count: number;
  confidence: number;
  accuracy: number;
}

/**
 * Returns the 0-based rank of a row's label by score. In a tie the higher class index ranks first,
 * as in scikit-learn.
 */
export function getLabelRank(predictions: ScoredPredictions, row: number): number {
  return getClassRank(predictions, row, predictions.labels[row]);
}

/** Computes the top-k accuracy for each k in `TOP_KS` that the run's scores support. */
export function computeTopKAccuracies(predictions: ScoredPredictions): TopKAccuracy[] {
  const maxK = hasAllClassScores(predictions.kind)
    ? predictions.classes.length - 1
    : countListedClasses(predictions);
  const ks = TOP_KS.filter((k) => k <= maxK);
  if (ks.length === 0) return [];
  const rowCount = predictions.labels.length;
  const countByRank = new Int32Array(predictions.classes.length);
  for (let row = 0; row < rowCount; row++) countByRank[getLabelRank(predictions, row)]++;
  return ks.map((k) => ({
    k,
    accuracy: countByRank.subarray(0, k).reduce((sum, count) => sum + count) / rowCount,
  }));
}

/** Computes the mean of −ln p(label), with p clipped to [ε, 1 − ε] so that the result is finite. */
export function computeLogLoss(predictions: ScoredPredictions): number {
  const { labels } = predictions;
  let sum = 0;
  for (let row = 0; row < labels.length; row++) {
    const probability = getScore(predictions, row, labels[row]);
    sum -= Math.log(Math.min(Math.max(probability, Number.EPSILON), 1 - Number.EPSILON));
  }
  return sum / labels.length;
}

export function getConfidenceBin(predictions: ScoredPredictions, row: number): number {
  return countBelow(INNER_EDGES, getConfidence(predictions, row));
}

/** Computes accuracy and mean confidence in ten equal-width confidence bins. Omits empty bins. */
export function computeReliabilityBins(predictions: ScoredPredictions): ReliabilityBin[] {
  const sums = [0, ...INNER_EDGES].map((from) => ({
    from,
    count: 0,
    confidence: 0,
    correctCount: 0,
  }));
  for (let row = 0; row < predictions.labels.length; row++) {
    const sum = sums[getConfidenceBin(predictions, row)];
    sum.count++;
    sum.confidence += getConfidence(predictions, row);
    if (predictions.labels[row] === predictions.predicted[row]) sum.correctCount++;
  }
  return sums
    .map(({ from, count, confidence, correctCount }, bin) => ({
      bin,
      from,
      to: from + BIN_WIDTH,
      count,
      confidence: confidence / count,
      accuracy: correctCount / count,
    }))
    .filter(({ count }) => count > 0);
}

/** Computes the expected calibration error (Guo et al., 2017). */
export function computeCalibrationError(predictions: ScoredPredictions): number {
  const weightedErrorSum = computeReliabilityBins(predictions).reduce(
    (sum, { count, confidence, accuracy }) => sum + count * Math.abs(confidence - accuracy),
    0,
  );
  return weightedErrorSum / predictions.labels.length;
}

/**
 * Estimates how many classes an external model lists per item. Unlisted classes have the row's
 * minimum score.
 */
function countListedClasses(predictions: ScoredPredictions): number {
  let maxCount = 0;
  for (let row = 0; row < Math.min(predictions.labels.length, SAMPLE_ROW_COUNT); row++) {
    const scores = getRowScores(predictions, row);
    const minScore = Math.min(...scores);
    maxCount = Math.max(maxCount, scores.filter((score) => score > minScore).length);
  }
  return maxCount;
}

export function getConfidence(predictions: ScoredPredictions, row: number): number {
  return getScore(predictions, row, predictions.predicted[row]);
}
