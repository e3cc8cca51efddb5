import { minimize, type Evaluation } from '../../math/optimize/lbfgs';
import { softmaxRows } from '../../math/stats/softmax';
import { createScores } from '../classifier';

/**
 * probabilities = softmax(inverseTemperature·logits + classBiases), with `classBiases`
 * [classCount].
 */
export interface Calibration {
  inverseTemperature: number;
  classBiases: Float64Array;
}

/** A model's outputs on validation rows, with their `labels` and sample `weights`, [rowCount]. */
export interface ValidationLogits {
  /** Row-major, [rowCount, classCount]. */
  logits: Float64Array;
  labels: Int32Array;
  weights: Float64Array;
}

/** Standard deviations of the Gaussian priors on `multiplier` (mean 1) and `biasScale` (mean 0). */
const CALIBRATION_PRIOR_STD = [10, 1];
/** Positive, so that noise in a small validation set cannot reverse the ranking of the classes. */
const MIN_TEMPERATURE_MULTIPLIER = 0.05;

/**
 * Fits temperature scaling (Guo et al., 2017) with a second parameter that scales the class biases.
 * Without validation rows, it returns `defaultInverseTemperature` and zero biases.
 *
 * @param biasDirection The class biases are a multiple of this vector, [classCount].
 */
export async function fitCalibration(
  validation: ValidationLogits,
  defaultInverseTemperature: number,
  biasDirection: Float64Array,
): Promise<Calibration> {
  const createCalibration = (multiplier: number, biasScale: number): Calibration => ({
    inverseTemperature: defaultInverseTemperature * multiplier,
    classBiases: biasDirection.map((component) => biasScale * component),
  });
  const rowCount = validation.labels.length;
  const classCount = biasDirection.length;
  // As in Platt scaling, n correct predictions imply an error rate of about 1 / (n + 2).
  const labelSmoothing = 1 / (rowCount + 2);

  const evaluateObjective = ([multiplier, biasScale]: Float64Array): Evaluation => {
    const { logits, labels, weights } = validation;
    const calibration = createCalibration(multiplier, biasScale);
    const { inverseTemperature, classBiases } = calibration;
    const probabilities = applyCalibration(logits, calibration);
    const gradient = Float64Array.of(
      (multiplier - 1) / CALIBRATION_PRIOR_STD[0] ** 2,
      biasScale / CALIBRATION_PRIOR_STD[1] ** 2,
    );
    let value = ((multiplier - 1) * gradient[0] + biasScale * gradient[1]) / 2;
    for (let row = 0, index = 0; row < rowCount; row++) {
      const weight = weights[row];
      const trueIndex = index + labels[row];
      const trueLogit = inverseTemperature * logits[trueIndex] + classBiases[labels[row]];
      // The log loss of each class is that of the true class plus the difference in logits.
      value += weight * computeLogLoss(probabilities[trueIndex]);
      for (let label = 0; label < classCount; label++, index++) {
        const target = index === trueIndex ? 1 - labelSmoothing : labelSmoothing / (classCount - 1);
        const residual = weight * (probabilities[index] - target);
        value +=
          weight * target * (trueLogit - inverseTemperature * logits[index] - classBiases[label]);
        gradient[0] += residual * defaultInverseTemperature * logits[index];
        gradient[1] += residual * biasDirection[label];
      }
    }
    return { value, gradient };
  };

  const [{ point }] = await minimize(
    {
      evaluate: async (points) => points.map(evaluateObjective),
      precondition: async (vectors) =>
        vectors.map((vector) => vector.map((value) => value / (rowCount + 1))),
    },
    [Float64Array.of(1, 0)],
    { tolerance: 1e-5, maxEvaluationCount: 40, historySize: 5, onStep: () => {} },
  );
  return createCalibration(Math.max(MIN_TEMPERATURE_MULTIPLIER, point[0]), point[1]);
}

export function applyCalibration(
  logits: Float64Array,
  { inverseTemperature, classBiases }: Calibration,
): Float64Array {
  const scaledLogits = new Float64Array(logits.length);
  for (let start = 0; start < logits.length; start += classBiases.length) {
    for (let label = 0; label < classBiases.length; label++) {
      scaledLogits[start + label] = inverseTemperature * logits[start + label] + classBiases[label];
    }
  }
  return softmaxRows(scaledLogits, classBiases.length);
}

/** Computes the weighted log loss and the weighted zero-one loss of each row, both [rowCount]. */
export function computeRowLosses(
  { logits, labels, weights }: ValidationLogits,
  calibration: Calibration,
): { losses: Float64Array; errors: Float64Array } {
  const classCount = calibration.classBiases.length;
  const { values, predicted } = createScores(
    'probability',
    applyCalibration(logits, calibration),
    classCount,
  );
  return {
    losses: weights.map(
      (weight, row) => weight * computeLogLoss(values[row * classCount + labels[row]]),
    ),
    errors: weights.map((weight, row) => (predicted[row] === labels[row] ? 0 : weight)),
  };
}

function computeLogLoss(probability: number): number {
  return -Math.log(probability + Number.MIN_VALUE);
}
