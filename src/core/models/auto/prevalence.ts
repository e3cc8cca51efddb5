import { countByCode } from '../../math/matrix/indices';
import { minimize, type Evaluation } from '../../math/optimize/lbfgs';

/** The standard deviation of each log-prior around the log of its class's prevalence. */
const LOG_PRIOR_STD = 1;

/**
 * Bayes' rule for a change of priors (Saerens et al., 2002): p ∝ balanced · priors.
 *
 * @param balancedProbabilities Probabilities for equally common classes, [rowCount, classCount].
 * @returns Probabilities of the same shape.
 */
export function applyPriors(
  balancedProbabilities: Float64Array,
  priors: Float64Array,
): Float64Array {
  const probabilities = new Float64Array(balancedProbabilities.length);
  for (let start = 0; start < balancedProbabilities.length; start += priors.length) {
    let total = 0;
    for (let label = 0; label < priors.length; label++) {
      total += probabilities[start + label] = balancedProbabilities[start + label] * priors[label];
    }
    for (let label = 0; label < priors.length; label++) probabilities[start + label] /= total;
  }
  return probabilities;
}

/**
 * Fits the priors under which `applyPriors` gives each class a mean probability equal to its
 * prevalence. They start at the prevalence, and the validation rows correct the model's remaining
 * bias.
 *
 * @param balancedProbabilities Validation probabilities under uniform priors, [rowCount, classCount].
 * @param labels Validation labels, [rowCount]. Their class frequencies may differ from the
 *   prevalence.
 * @param classSizes The row count of each class before sampling, all positive.
 * @returns Priors that sum to 1, [classCount].
 */
export async function fitPriors(
  balancedProbabilities: Float64Array,
  labels: Int32Array,
  classSizes: Int32Array,
): Promise<Float64Array> {
  const classCount = classSizes.length;
  const rowCount = classSizes.reduce((sum, size) => sum + size);
  const validationSizes = countByCode(labels, classCount);
  const expectedSizes = Float64Array.from(classSizes, (size) => (labels.length * size) / rowCount);
  // The bias of a class without validation rows cannot be estimated, so its prior is not fitted.
  const isFitted = (label: number): boolean => validationSizes[label] > 0;
  const getPriors = (shifts: Float64Array): Float64Array => {
    const priors = shifts.map((shift, label) => classSizes[label] * Math.exp(shift));
    const total = priors.reduce((sum, prior) => sum + prior);
    return priors.map((prior) => prior / total);
  };

  // Σ weight·(−ln p(label)) + ‖shifts‖² / (2·deviation²), with rows weighted to the prevalence.
  const evaluateObjective = (shifts: Float64Array): Evaluation => {
    const probabilities = applyPriors(balancedProbabilities, getPriors(shifts));
    const gradient = shifts.map((shift) => shift / LOG_PRIOR_STD ** 2);
    let value = shifts.reduce((sum, shift, label) => sum + (shift * gradient[label]) / 2, 0);
    labels.forEach((trueLabel, row) => {
      const weight = expectedSizes[trueLabel] / validationSizes[trueLabel];
      const start = row * classCount;
      value -= weight * Math.log(probabilities[start + trueLabel] + Number.MIN_VALUE);
      gradient[trueLabel] -= weight;
      for (let label = 0; label < classCount; label++) {
        gradient[label] += weight * probabilities[start + label];
      }
    });
    return {
      value,
      gradient: gradient.map((derivative, label) => (isFitted(label) ? derivative : 0)),
    };
  };

  const origin = new Float64Array(classCount);
  if (labels.length === 0) return getPriors(origin);
  const curvatures = expectedSizes.map((size) => size * (1 - size / labels.length) + 1);
  const [{ point }] = await minimize(
    {
      evaluate: async (points) => points.map(evaluateObjective),
      precondition: async (vectors) =>
        vectors.map((vector) => vector.map((value, label) => value / curvatures[label])),
    },
    [origin],
    { tolerance: 1e-5, maxEvaluationCount: 20, historySize: 5, onStep: () => {} },
  );
  return getPriors(point);
}
