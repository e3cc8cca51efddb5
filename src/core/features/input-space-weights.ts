import { toFloat32Array } from '../math/matrix/join';
import type { TensorBackend } from '../math/graph/tensor-backend';
import { createMatrix } from '../math/matrix/matrix';
import { mapRows } from '../math/graph/subgraph';
import { applyAffine, toTensor, type AffineMap } from '../math/linalg/products';
import { getFeatureStep, type FittedFeaturePipeline } from './features';
import type { FeatureTransformer } from './step';

/**
 * Composes `model` with the transformers into one affine map of the extracted values, such as
 * pixels: outputs = values·weights + intercepts.
 *
 * @returns Null if any transformer is not linear.
 */
export async function projectWeightsToInputSpace(
  { transformers }: FittedFeaturePipeline,
  model: AffineMap & { intercepts: Float32Array },
  backend: TensorBackend,
): Promise<{ weights: Float32Array; intercepts: Float32Array } | null> {
  const outputCount = model.intercepts.length;
  let { weights } = model;
  for (const { name, fitted } of transformers.toReversed()) {
    const step = getFeatureStep<FeatureTransformer>(name);
    if (!step.projectWeights) return null;
    weights = await step.projectWeights(fitted, toTensor(weights, outputCount), backend);
  }

  // The intercepts are the outputs for an all-zero input.
  let zeros = createMatrix(1, weights.length / outputCount, 'floats');
  for (const { name, fitted } of transformers) {
    zeros = await mapRows(
      zeros,
      getFeatureStep<FeatureTransformer>(name).createSubgraph(fitted),
      backend,
    );
  }
  return { weights, intercepts: toFloat32Array(await applyAffine(zeros, model, backend)) };
}
