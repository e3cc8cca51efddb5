import { softmaxRows } from '../../math/stats/softmax';
import type { Evaluation } from '../../math/optimize/lbfgs';

/**
 * Computes the same values as `buildLogLossGraph` for one problem, in float64 loops. For a few
 * hundred rows this is faster than compiling a graph.
 *
 * @param rows Centered features, [rowCount, columnCount].
 * @param targets See `LinearProblem.targets`.
 * @param point Coefficients, [outputCount, columnCount + 1].
 * @param curvatures Each row's curvature, summed over the outputs, is added to this array,
 *   [rowCount].
 */
export function computeScalarLogLoss(
  rows: Float64Array,
  labels: Int32Array,
  targets: Float32Array,
  point: Float64Array,
  curvatures: Float32Array,
): Evaluation {
  const columnCount = rows.length / labels.length;
  const outputCount = point.length / (columnCount + 1);
  // A sigmoid is a softmax of two whose first output is always 0.
  const firstOutput = outputCount === 1 ? 1 : 0;
  const scores = new Float64Array(firstOutput + outputCount);
  const gradient = new Float64Array(point.length);
  let value = 0;
  for (let row = 0; row < labels.length; row++) {
    const target = targets[labels[row]];
    if (target === 0) continue;
    const weight = Math.abs(target);
    const trueClass = outputCount === 1 ? Number(target > 0) : labels[row];
    scores[0] = 0;
    for (let output = 0, index = 0; output < outputCount; output++) {
      let sum = 0;
      for (let column = 0; column < columnCount; column++)
        sum += rows[row * columnCount + column] * point[index++];
      scores[firstOutput + output] = sum + point[index++];
    }
    let argmax = 0;
    for (let index = 1; index < scores.length; index++)
      if (scores[index] > scores[argmax]) argmax = index;
    const logitGap = scores[argmax] - scores[trueClass];
    softmaxRows(scores, scores.length);
    value += weight * (logitGap - Math.log(scores[argmax]));
    for (let output = 0, index = 0; output < outputCount; output++) {
      const probability = scores[firstOutput + output];
      const residual = weight * (probability - Number(firstOutput + output === trueClass));
      for (let column = 0; column < columnCount; column++) {
        gradient[index++] += residual * rows[row * columnCount + column];
      }
      gradient[index++] += residual;
      curvatures[row] += weight * (probability * (1 - probability) + Number.EPSILON);
    }
  }
  return { value, gradient };
}
