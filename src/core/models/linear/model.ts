import type { ComputeContext } from '../../features/context';
import { splitIntoRowBlocks, type Matrix } from '../../math/matrix/matrix';
import { applyAffine } from '../../math/linalg/products';
import { logSigmoid, sigmoid, softmaxRows } from '../../math/stats/softmax';
import { createScores } from '../classifier';
import type { ScoreKind, Scores } from '../../data/predictions';
import type { Fields } from '../../util/codec';
import type { LinearMap, Link } from '../inspection';

/**
 * outputs = (features − center)·weights + intercepts, with `weights` [columnCount, outputCount].
 * There is one output per class, except for two classes: their single output is positive for class
 * 1.
 */
export interface LinearModel extends LinearMap {
  type: 'linear';
}

export const linearModelFields: Fields<LinearModel> = {
  type: 'type',
  weights: 'weights',
  intercepts: 'intercepts',
  center: 'center',
  link: 'link',
};

export async function scoreLinear(
  model: LinearModel,
  features: Matrix,
  { backend }: ComputeContext,
): Promise<Scores> {
  const outputs = await applyAffine(features, model, backend);
  return applyLink(model.link, outputs, 0, outputs.columnCount);
}

/** Scores models with one output each and the same center, as `fitEach` gives them. */
export async function scoreEachLinear(
  models: LinearModel[],
  features: Matrix,
  { backend }: ComputeContext,
): Promise<Scores[]> {
  const weights = new Float32Array(features.columnCount * models.length);
  models.forEach((model, index) => {
    for (let columnIndex = 0; columnIndex < features.columnCount; columnIndex++) {
      weights[columnIndex * models.length + index] = model.weights[columnIndex];
    }
  });
  const intercepts = Float32Array.from(models, (model) => model.intercepts[0]);
  const stackedModel = { weights, intercepts, center: models[0].center };
  const outputs = await applyAffine(features, stackedModel, backend);
  return models.map(({ link }, index) => applyLink(link, outputs, index, 1));
}

/** Converts `outputCount` columns of `outputs`, starting at `firstColumn`, to class scores. */
function applyLink(link: Link, outputs: Matrix, firstColumn: number, outputCount: number): Scores {
  const kind: ScoreKind = link === 'none' ? 'score' : 'probability';
  const classCount = Math.max(2, outputCount);
  const scores = new Float64Array(outputs.rowCount * classCount);
  for (const { start, rowCount, values } of splitIntoRowBlocks(outputs)) {
    for (let row = 0; row < rowCount; row++) {
      const sourceOffset = row * outputs.columnCount + firstColumn;
      const targetOffset = (start + row) * classCount;
      if (outputCount > 1) {
        for (let index = 0; index < outputCount; index++)
          scores[targetOffset + index] = values[sourceOffset + index];
      } else if (link === 'none') {
        scores[targetOffset] = -values[sourceOffset];
        scores[targetOffset + 1] = values[sourceOffset];
      } else {
        // Computes the smaller probability directly, to preserve its precision.
        const smallerProbability = sigmoid(-Math.abs(values[sourceOffset]));
        scores[targetOffset] =
          values[sourceOffset] > 0 ? smallerProbability : 1 - smallerProbability;
        scores[targetOffset + 1] =
          values[sourceOffset] > 0 ? 1 - smallerProbability : smallerProbability;
      }
    }
  }
  if (outputCount === 1 || link === 'none') return createScores(kind, scores, classCount);
  const logits = link === 'sigmoids' ? scores.map(logSigmoid) : scores;
  return createScores(kind, softmaxRows(logits, outputCount), outputCount);
}

/**
 * Creates a model from solver coefficients.
 *
 * @param outputs One array per output, [columnCount + 1]: the weights followed by the intercept.
 */
export function createLinearModel(
  outputs: Float64Array[],
  center: Float32Array,
  link: Link,
): LinearModel {
  const weights = new Float32Array(center.length * outputs.length);
  outputs.forEach((coefficients, output) => {
    for (let columnIndex = 0; columnIndex < center.length; columnIndex++) {
      weights[columnIndex * outputs.length + output] = coefficients[columnIndex];
    }
  });
  const intercepts = Float32Array.from(outputs, (coefficients) => coefficients[center.length]);
  return { type: 'linear', weights, intercepts, center, link };
}

/** Splits `coefficients`, [outputCount, columnCount + 1], into one view per output. */
export function splitByOutput(coefficients: Float64Array, columnCount: number): Float64Array[] {
  const stride = columnCount + 1;
  return Array.from({ length: coefficients.length / stride }, (_, output) =>
    coefficients.subarray(output * stride, (output + 1) * stride),
  );
}
