import { InputError } from '../../util/errors';
import { findTopClasses } from '../../data/score-table';
import { getRowScores, type ScoredPredictions, type ScoreTable } from '../../data/predictions';
import { Random } from '../../math/random';

/**
 * A model's logits for each item, truncated to the item's label and the most probable other
 * classes.
 */
export interface TopKLogits {
  classCount: number;
  /** Entries per row. The first is the row's label, and the others follow by descending score. */
  width: number;
  /**
   * Number of classes that a row's last entry represents. If above 1, that entry is sampled from
   * them.
   */
  lastWeight: number;
  /** Class indices, of shape [rowCount, width]. */
  classes: Int32Array;
  /**
   * Log-probabilities or comparably scaled scores, of shape [rowCount, width]. Each row's maximum
   * is 0.
   */
  logits: Float32Array;
}

export type AuditPredictions = Pick<ScoredPredictions, 'kind' | 'labels' | keyof ScoreTable>;

const MAX_ENTRIES_PER_ROW = 10;
const MIN_PROBABILITY = 1e-20;
const BASELINE_FRACTION = 0.97;
/**
 * Uncalibrated scores are scaled so that the mean margin between the top two classes is this value.
 */
const TARGET_MEAN_MARGIN = 4;

/**
 * Converts predictions to truncated logits.
 * @throws InputError if `predictions` has predicted labels but no scores.
 */
export function computeTopKLogits(predictions: AuditPredictions): TopKLogits {
  const { kind, values, labels, classes: classNames } = predictions;
  if (kind === 'label') {
    throw new InputError(
      'Predicted labels alone cannot tell a wrong label from a wrong prediction. ' +
        'Give a score for each class, or let the audit train its own models.',
    );
  }
  const classCount = classNames.length;
  const width = Math.min(classCount, MAX_ENTRIES_PER_ROW);
  const classes = new Int32Array(labels.length * width);
  const logits = new Float32Array(classes.length);
  const toLogit = kind === 'score' ? (score: number) => score : createLogTransform(values);
  const lastWeight = classCount - width + 1;
  const random = new Random(0);
  let marginSum = 0;
  labels.forEach((label, row) => {
    const scores = getRowScores(predictions, row);
    const entries = classes.subarray(row * width, (row + 1) * width);
    entries[0] = label;
    findTopClasses(scores, entries.subarray(1), label);
    if (lastWeight > 1) {
      do entries[width - 1] = random.nextInt(classCount);
      while (entries.indexOf(entries[width - 1]) < width - 1);
    }
    const [labelLogit, bestOtherLogit, secondOtherLogit] = [0, 1, 2].map((index) =>
      toLogit(scores[entries[index]]),
    );
    const maxLogit = Math.max(labelLogit, bestOtherLogit);
    marginSum += Math.abs(
      bestOtherLogit - (width > 2 ? Math.max(labelLogit, secondOtherLogit) : labelLogit),
    );
    for (let index = 0; index < width; index++) {
      logits[row * width + index] = toLogit(scores[entries[index]]) - maxLogit;
    }
  });
  const scale =
    kind === 'score' && marginSum > 0 ? (TARGET_MEAN_MARGIN * labels.length) / marginSum : 1;
  return { classCount, width, lastWeight, classes, logits: logits.map((logit) => logit * scale) };
}

/**
 * Returns a function from probability to logit. It subtracts the uninformative baseline probability
 * that a model trained on noisy or smoothed labels gives every class. A probability of 0, as from
 * voting, only means less than the model's resolution, so it is floored.
 */
function createLogTransform(values: Float64Array): (probability: number) => number {
  let minPositive = 1;
  for (let index = 0; index < values.length; index++) {
    if (values[index] > 0 && values[index] < minPositive) minPositive = values[index];
  }
  const baseline = values.includes(0) ? 0 : BASELINE_FRACTION * minPositive;
  const floor = Math.max(MIN_PROBABILITY, Math.min((minPositive - baseline) / 2, 0.05));
  return (probability) => Math.log(Math.max(probability - baseline, floor));
}
