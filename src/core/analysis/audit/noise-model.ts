import { gatherValues, range, countByCode } from '../../math/matrix/indices';
import type { Evaluation } from '../../math/optimize/lbfgs';
import type { TopKLogits } from './top-k-logits';

// An item has a true class k, and its label j is a noisy observation of k:
//
//   P(label j | item) = Σₖ p(k | item) · T(k → j)
//   p(k | item) ∝ exp(inverseTemperature · logitₖ + peak · exp(logitₖ) + biasₖ)
//   T(k → j) ∝ 1 if j = k, else rate · classPrior(j) · excess(k, j)
//
// The probabilities of a model trained on the noisy labels already include the noise, while those
// of a model trained on other data do not. To support both, p and T are fitted jointly to the
// labels.

/**
 * Layout of the parameter vector: three log-parameters, the class biases, then the log-excesses.
 */
export const [INVERSE_TEMPERATURE_INDEX, NOISE_RATE_INDEX] = [0, 2];
const [PEAK_INDEX, BIAS_START_INDEX] = [1, 3];
/** Gaussian priors, which regularize the fit when there are few items. */
const PRIORS = {
  inverseTemperature: { mean: 0, std: 0.5 },
  peak: { mean: -1, std: 1.5 },
  rate: { mean: Math.log(0.02), std: 1.5 },
  bias: { mean: 0, std: 1.5 },
  excess: { mean: 0, std: 0.6 },
};
/**
 * A class pair gets an excess parameter if this many items are predicted `from` and labeled `to`.
 */
const MIN_PAIR_ITEM_COUNT = 5;

interface Prior {
  mean: number;
  std: number;
}

interface ClassPair {
  from: number;
  to: number;
  itemCount: number;
}

export class NoiseModel {
  readonly priors: Prior[];
  readonly classPriors: Float64Array;
  private readonly pairs: ClassPair[];
  /** For each entry, the index in `pairs` of (its class, its row's label), or −1. */
  private readonly pairIndices: Int32Array;
  private readonly peaks: Float32Array;

  /** @param priorOverrides Replaces entries of the default `PRIORS`. */
  constructor(
    private readonly topKLogits: TopKLogits,
    priorOverrides: Partial<typeof PRIORS> = {},
  ) {
    const { classes, logits, width, classCount } = topKLogits;
    const rowOffsets = range(classes.length / width).map((row) => row * width);
    const counts = countByCode(gatherValues(classes, rowOffsets), classCount);
    this.classPriors = Float64Array.from(counts, (count) => count / rowOffsets.length);
    this.pairs = findFrequentPairs(topKLogits);
    const pairIndexByCell = new Map(
      this.pairs.map(({ from, to }, index) => [from * classCount + to, index]),
    );
    this.pairIndices = classes.map(
      (from, entryIndex) =>
        pairIndexByCell.get(from * classCount + classes[entryIndex - (entryIndex % width)]) ?? -1,
    );
    this.peaks = logits.map(Math.exp);
    const { inverseTemperature, peak, rate, bias, excess } = { ...PRIORS, ...priorOverrides };
    this.priors = [
      inverseTemperature,
      peak,
      rate,
      ...Array.from(counts, () => bias),
      ...this.pairs.map(() => excess),
    ];
  }

  /** Approximates the diagonal of the Hessian, which preconditions L-BFGS. */
  estimateCurvatures(rowCount: number): number[] {
    const dataCurvatures = [
      ...[rowCount, rowCount, rowCount].map((count) => count / 10),
      ...this.classPriors.map((classPrior) => (classPrior * rowCount) / 10),
      ...this.pairs.map(({ itemCount }) => itemCount / 2),
    ];
    return this.priors.map(({ std }, index) => dataCurvatures[index] + 1 / std ** 2);
  }

  /**
   * Evaluates the negative log posterior of `point`, and its gradient, on `rows`.
   * @param posteriors If passed, receives the true-class posteriors, of shape [rowCount, width].
   */
  evaluate(point: Float64Array, rows: Int32Array, posteriors?: Float32Array): Evaluation {
    const { classPriors, pairs, pairIndices, peaks } = this;
    const { classes, logits, width, lastWeight, classCount } = this.topKLogits;
    const [inverseTemperature, peak, rate] = point.subarray(0, BIAS_START_INDEX).map(Math.exp);
    const excessStartIndex = BIAS_START_INDEX + classCount;
    const excesses = point.subarray(excessStartIndex).map(Math.exp);
    const totals = classPriors.map((classPrior) => 1 + rate * (1 - classPrior));
    pairs.forEach(
      ({ from, to }, index) => (totals[from] += rate * classPriors[to] * (excesses[index] - 1)),
    );

    const gradient = point.map((value, index) => {
      const { mean, std } = this.priors[index];
      return (value - mean) / std ** 2;
    });
    let value = gradient.reduce(
      (sum, slope, index) => sum + (slope * this.priors[index].std) ** 2,
      0,
    );
    value /= 2;
    const trueCounts = new Float64Array(classCount);
    const [unnormalizedProbabilities, jointProbabilities] = [
      new Float64Array(width),
      new Float64Array(width),
    ];
    for (const row of rows) {
      const rowOffset = row * width;
      const flipRate = rate * classPriors[classes[rowOffset]];
      let unnormalizedTotal = 0;
      let jointTotal = 0;
      for (let index = 0, entryIndex = rowOffset; index < width; index++, entryIndex++) {
        const bias = point[BIAS_START_INDEX + classes[entryIndex]];
        unnormalizedProbabilities[index] = Math.exp(
          inverseTemperature * logits[entryIndex] + peak * (peaks[entryIndex] - 1) + bias,
        );
        if (index === width - 1) unnormalizedProbabilities[index] *= lastWeight;
        const transitionWeight =
          index === 0
            ? 1
            : flipRate * (pairIndices[entryIndex] < 0 ? 1 : excesses[pairIndices[entryIndex]]);
        jointProbabilities[index] =
          (unnormalizedProbabilities[index] * transitionWeight) / totals[classes[entryIndex]];
        unnormalizedTotal += unnormalizedProbabilities[index];
        jointTotal += jointProbabilities[index];
      }
      value -= Math.log(jointTotal / unnormalizedTotal);
      for (let index = 0, entryIndex = rowOffset; index < width; index++, entryIndex++) {
        const posterior = jointProbabilities[index] / jointTotal;
        const slope = unnormalizedProbabilities[index] / unnormalizedTotal - posterior;
        gradient[INVERSE_TEMPERATURE_INDEX] += slope * inverseTemperature * logits[entryIndex];
        gradient[PEAK_INDEX] += slope * peak * peaks[entryIndex];
        gradient[BIAS_START_INDEX + classes[entryIndex]] += slope;
        if (index > 0) gradient[NOISE_RATE_INDEX] -= posterior;
        if (pairIndices[entryIndex] >= 0)
          gradient[excessStartIndex + pairIndices[entryIndex]] -= posterior;
        trueCounts[classes[entryIndex]] += posterior;
        if (posteriors) posteriors[entryIndex] = posterior;
      }
    }
    trueCounts.forEach(
      (count, from) => (gradient[NOISE_RATE_INDEX] += count * (1 - 1 / totals[from])),
    );
    pairs.forEach(({ from, to }, index) => {
      const transitionWeight = (rate * classPriors[to] * excesses[index]) / totals[from];
      gradient[excessStartIndex + index] += trueCounts[from] * transitionWeight;
    });
    return { value, gradient };
  }
}

function findFrequentPairs({ classes, logits, width, classCount }: TopKLogits): ClassPair[] {
  const pairs = new Map<number, ClassPair>();
  for (let rowOffset = 0; rowOffset < classes.length; rowOffset += width) {
    if (logits[rowOffset] >= logits[rowOffset + 1]) continue;
    const [to, from] = classes.subarray(rowOffset, rowOffset + 2);
    const pair = pairs.get(from * classCount + to) ?? { from, to, itemCount: 0 };
    pair.itemCount++;
    pairs.set(from * classCount + to, pair);
  }
  return [...pairs.values()].filter(({ itemCount }) => itemCount >= MIN_PAIR_ITEM_COUNT);
}
