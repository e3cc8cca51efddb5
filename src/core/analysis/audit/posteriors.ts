import { range } from '../../math/matrix/indices';
import { minimize, type Minimum, type LbfgsOptions } from '../../math/optimize/lbfgs';
import { Random } from '../../math/random';
import { sortByValue } from '../../math/matrix/sort';
import type { TopKLogits } from './top-k-logits';
import { NoiseModel, NOISE_RATE_INDEX, INVERSE_TEMPERATURE_INDEX } from './noise-model';

/** Label errors on ambiguous items resemble model uncertainty, so the fitted rate can be near 0. */
const MIN_NOISE_RATE = 0.005;
const MAX_FIT_ROW_COUNT = 30_000;
const LBFGS_OPTIONS: LbfgsOptions = {
  tolerance: 1e-6,
  maxEvaluationCount: 120,
  historySize: 12,
  onStep: () => {},
};
/** Two fits are tied if their log-likelihoods differ by at most constant + perRow · rowCount. */
const TIE_TOLERANCE = { constant: 3, perRow: 0.002 };
/**
 * A model is uninformative if its error rate on its most confident items reaches this fraction of
 * the majority baseline's.
 */
const MAX_RELATIVE_ERROR_RATE = 0.75;

/**
 * Returns the probability that each entry's class is the item's true class, of shape [rowCount,
 * width].
 */
export async function computeTrueClassPosteriors(topKLogits: TopKLogits): Promise<Float32Array> {
  const allRows = range(topKLogits.classes.length / topKLogits.width);
  const rows =
    allRows.length > MAX_FIT_ROW_COUNT
      ? new Random(0).sample(allRows.length, MAX_FIT_ROW_COUNT)
      : allRows;
  const model = new NoiseModel(topKLogits);
  let bestFit = await fitNoiseModel(model, rows);

  // If the model has learned the noise exactly, a noise-free fit explains the labels equally well.
  // Prefer the noisy fit in a tie, assuming that the most confident predictions are correct.
  const rate = estimateNoiseRate(topKLogits, rows, model.classPriors);
  if (Math.log(rate) > bestFit.point[NOISE_RATE_INDEX]) {
    const fixedRateModel = new NoiseModel(topKLogits, {
      rate: { mean: Math.log(rate), std: 0.1 },
      inverseTemperature: { mean: bestFit.point[INVERSE_TEMPERATURE_INDEX] + 1, std: 1 },
    });
    const noisyFit = await fitNoiseModel(fixedRateModel, rows);
    if (
      noisyFit.value <=
      bestFit.value + TIE_TOLERANCE.constant + TIE_TOLERANCE.perRow * rows.length
    )
      bestFit = noisyFit;
  }

  const { point } = bestFit;
  point[NOISE_RATE_INDEX] = Math.max(point[NOISE_RATE_INDEX], Math.log(MIN_NOISE_RATE));
  const posteriors = new Float32Array(topKLogits.classes.length);
  model.evaluate(point, allRows, posteriors);
  return posteriors;
}

async function fitNoiseModel(model: NoiseModel, rows: Int32Array): Promise<Minimum> {
  const curvatures = model.estimateCurvatures(rows.length);
  const [minimum] = await minimize(
    {
      evaluate: async (points) => points.map((point) => model.evaluate(point, rows)),
      precondition: async (vectors) =>
        vectors.map((vector) => vector.map((value, index) => value / curvatures[index])),
    },
    [Float64Array.from(model.priors, ({ mean }) => mean)],
    LBFGS_OPTIONS,
  );
  return minimum;
}

/**
 * Estimates the noise rate from the most confident tercile of the predictions. Label noise is
 * equally common in the next tercile, whereas model errors decrease with confidence, so any
 * decrease between the two is extrapolated.
 */
function estimateNoiseRate(
  { classes, logits, width }: TopKLogits,
  rows: Int32Array,
  classPriors: Float64Array,
): number {
  const getMargin = (row: number): number => {
    const [labelLogit, bestOtherLogit, secondOtherLogit] = logits.subarray(
      row * width,
      (row + 1) * width,
    );
    return Math.abs(bestOtherLogit - Math.max(labelLogit, secondOtherLogit ?? labelLogit));
  };
  const rowsByMargin = sortByValue(rows, (row) => -getMargin(row));
  const tercileSize = Math.floor(rows.length / 3);
  const isMisclassified = (row: number): boolean => logits[row * width] < logits[row * width + 1];
  const [topTercile, middleTercile] = [0, tercileSize].map((start) =>
    rowsByMargin.subarray(start, start + tercileSize),
  );
  const [errorCount, nextErrorCount] = [topTercile, middleTercile].map(
    (part) => part.filter(isMisclassified).length,
  );
  if (errorCount >= MAX_RELATIVE_ERROR_RATE * tercileSize * (1 - Math.max(...classPriors)))
    return 0;

  const toOdds = (count: number): number => count / (tercileSize - count);
  // Ignore a decrease that is within one standard deviation of the count.
  const oddsRatio = Math.min(
    1,
    toOdds(errorCount + Math.sqrt(errorCount)) / toOdds(nextErrorCount),
  );
  const getPredictedPrior = (row: number): number =>
    classPriors[classes[row * width + Number(isMisclassified(row))]];
  const otherClassMass =
    1 - topTercile.reduce((sum, row) => sum + getPredictedPrior(row), 0) / tercileSize;
  return errorCount === 0 ? 0 : (toOdds(errorCount) * oddsRatio ** 2) / otherClassMass;
}
