import { InputError } from '../../util/errors';
import {
  filterIndices,
  gatherValues,
  groupIndicesByCode,
  range,
  getCodeCount,
} from '../../math/matrix/indices';
import { formatPercent } from '../../util/text';
import {
  computeCurvePoint,
  sortBinaryScores,
  forEachThreshold,
  roundThreshold,
  type CurvePoint,
  type BinaryScores,
} from '../../metrics/curves';
import {
  getBinaryOutcome,
  OUTCOMES_BY_RATE,
  computeRate,
  type BinaryOutcome,
  type Rate,
} from '../../metrics/binary-confusion';
import { computeProportionInterval, type Interval } from '../../metrics/interval';
import { getScore, type ScoredPredictions } from '../../data/predictions';
import { assignStratifiedFolds } from '../../splits/stratified';

export interface ThresholdTarget {
  rate: Rate;
  minimum: number;
}

export interface ThresholdSearchResult {
  /** The unit on which rows were split: the group field's name, `fold` or `item`. */
  unit: string;
  /** The threshold and its counts on the tuning rows, which are optimistically biased. */
  tuningPoint: CurvePoint;
  /** The same threshold and its counts on the held-out rows. */
  heldOutPoint: CurvePoint;
  /** 95% confidence interval of the target rate on the held-out rows. */
  interval: Interval | null;
}

interface ThresholdSplit {
  positive: number;
  unit: string;
  tuningRows: Int32Array;
  heldOutRows: Int32Array;
}

// Each new target, and each gallery filter on its metrics, reuses the same split.
const splitCache = new WeakMap<ScoredPredictions, ThresholdSplit>();

/** Splits the rows into stratified tuning and held-out halves. No group or fold is in both. */
export function getThresholdSplit(
  predictions: ScoredPredictions,
  positiveClass: number,
): ThresholdSplit {
  const cachedSplit = splitCache.get(predictions);
  if (cachedSplit?.positive === positiveClass) return cachedSplit;
  const { labels, groups, groupField, foldIndices } = predictions;
  const folds = getCodeCount(foldIndices) > 1 ? foldIndices : null;
  const binaryLabels = gatherValues(
    range(predictions.classes.length).map((label) => Number(label === positiveClass)),
    labels,
  );
  const [tuningRows, heldOutRows] = groupIndicesByCode(
    assignStratifiedFolds(binaryLabels, groups ?? folds, 2, 0),
    2,
  );
  const split: ThresholdSplit = {
    positive: positiveClass,
    unit: groupField ?? (folds ? 'fold' : 'item'),
    tuningRows,
    heldOutRows,
  };
  splitCache.set(predictions, split);
  return split;
}

/**
 * Returns a function that gives a row's outcome at `threshold`, or for the run's prediction if
 * `threshold` is null.
 */
export function createOutcomeGetter(
  predictions: ScoredPredictions,
  positiveClass: number,
  threshold: number | null,
): (row: number) => BinaryOutcome {
  const { labels, predicted } = predictions;
  return (row) =>
    getBinaryOutcome(
      labels[row] === positiveClass,
      threshold === null
        ? predicted[row] === positiveClass
        : getScore(predictions, row, positiveClass) >= threshold,
    );
}

/**
 * Tunes a threshold to meet `target` on half of the rows, and evaluates it on the other half.
 * @param positiveClass Index of the positive class.
 * @throws InputError if a half has no positives or no negatives, or if no threshold meets `target`.
 */
export function findThreshold(
  predictions: ScoredPredictions,
  positiveClass: number,
  target: ThresholdTarget,
): ThresholdSearchResult {
  const className = predictions.classes[positiveClass];
  const { unit, tuningRows, heldOutRows } = getThresholdSplit(predictions, positiveClass);
  const splitScores = [tuningRows, heldOutRows].map((rows) =>
    sortBinaryScores(predictions, positiveClass, rows),
  );
  if (splitScores.some(({ positives, negatives }) => positives.length * negatives.length === 0)) {
    throw new InputError(
      `Too few ${unit}s have "${className}" to tune a threshold on one half and evaluate it on the other.`,
    );
  }
  const tuningPoint = findBestPoint(splitScores[0], target);
  if (!tuningPoint) {
    const targetText = `${formatPercent(target.minimum, 1)} ${target.rate}`;
    throw new InputError(
      `No threshold gives "${className}" ${targetText}. Lower the target ${target.rate}.`,
    );
  }
  const getOutcome = createOutcomeGetter(predictions, positiveClass, tuningPoint.threshold);
  const [correctOutcome, incorrectOutcome] = OUTCOMES_BY_RATE[target.rate];
  const countedRows = filterIndices(
    heldOutRows,
    (row) => getOutcome(row) === correctOutcome || getOutcome(row) === incorrectOutcome,
  );
  const correctMask = new Uint8Array(countedRows.length).map((_, index) =>
    Number(getOutcome(countedRows[index]) === correctOutcome),
  );
  return {
    unit,
    tuningPoint,
    heldOutPoint: computeCurvePoint(splitScores[1], tuningPoint.threshold),
    interval: computeProportionInterval(
      correctMask,
      predictions.groups && gatherValues(predictions.groups, countedRows),
    ),
  };
}

/**
 * Selects among the thresholds that meet the target: the highest for a recall target, otherwise the
 * highest with maximal recall.
 */
function findBestPoint(
  binaryScores: BinaryScores,
  { rate, minimum }: ThresholdTarget,
): CurvePoint | undefined {
  let bestPoint: CurvePoint | undefined;
  forEachThreshold(binaryScores, (point) => {
    const isBetter = !bestPoint || (rate !== 'recall' && point.tp > bestPoint.tp);
    if (isBetter && (computeRate(point, rate) ?? -1) >= minimum) bestPoint = point;
  });
  return bestPoint && roundThreshold(binaryScores, bestPoint);
}
