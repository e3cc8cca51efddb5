import type { ComputeContext } from '../../features/context';
import { projectWeightsToInputSpace } from '../../features/input-space-weights';
import { toFloat32Array } from '../../math/matrix/join';
import { computeColumnMoments } from '../../math/stats/moments';
import { resolveClassifier, computePipelineFeatures } from '../../training/pipeline';
import type { ClassContrast, Contributions } from '../../models/inspection';
import { findContrastOutputs, getOutputWeights } from '../../models/linear/inspection';
import { getFeatureStep } from '../../features/features';
import type { FeatureTransformer } from '../../features/step';
import {
  withoutCache,
  getExistingRows,
  extractRawFeatures,
  getOrCompute,
  sampleKeys,
  computeBaselineInput,
  type ExplainerContext,
} from './explainer-context';

/**
 * Computes weight·(value − baseline value) for each input value. The constant is the baseline's
 * margin.
 *
 * @returns Null unless the model and all feature transformers are linear.
 */
export async function computeLinearContributions(
  explainer: ExplainerContext,
  key: number,
  contrast: ClassContrast,
  context: ComputeContext,
): Promise<Contributions | null> {
  const cacheKey = `weights of ${contrast.targetClass} against ${contrast.contrastClass}`;
  const { weights, constant } = await getOrCompute(explainer, cacheKey, () =>
    computeMarginWeights(explainer, contrast, context),
  );
  if (!weights) return null;
  const { means } = await computeBaselineInput(explainer, context);
  const values = toFloat32Array(await extractRawFeatures(explainer, Int32Array.of(key), context));
  return { terms: means.map((mean, index) => weights[index] * (values[index] - mean)), constant };
}

/**
 * Calls the classifier's `explain`. Returns null if it has none, or if a transformer is not
 * elementwise.
 */
export async function computeAdditiveContributions(
  { pipeline, reader }: ExplainerContext,
  key: number,
  contrast: ClassContrast,
  context: ComputeContext,
): Promise<Contributions | null> {
  const isElementwisePipeline = pipeline.features.transformers.every(
    ({ name: cacheKey }) => getFeatureStep<FeatureTransformer>(cacheKey).isElementwise,
  );
  const { definition } = resolveClassifier(pipeline.pipelineConfig);
  if (!definition.explain || !isElementwisePipeline) return null;
  const row = await computePipelineFeatures(
    pipeline,
    reader,
    Int32Array.of(key),
    withoutCache(context),
  );
  return definition.explain(pipeline.model, row, contrast);
}

async function computeMarginWeights(
  explainer: ExplainerContext,
  contrast: ClassContrast,
  context: ComputeContext,
): Promise<{ weights?: Float32Array; constant: number }> {
  const { pipeline, reader } = explainer;
  const { definition } = resolveClassifier(pipeline.pipelineConfig);
  const outputs = findContrastOutputs(
    definition.getLinearOutputs?.(pipeline.model, contrast) ?? [],
    contrast,
  );
  if (outputs.length === 0) return { constant: 0 };
  // The constant is computed in centered feature space, to avoid float32 cancellation of large
  // values.
  const { means } = await getOrCompute(explainer, 'baseline features', async () => {
    const keys = sampleKeys(explainer, getExistingRows(explainer));
    const sample = await computePipelineFeatures(pipeline, reader, keys, withoutCache(context));
    return computeColumnMoments(sample, context.backend);
  });
  const weights = new Float32Array(means.length);
  let constant = 0;
  for (const contrastOutput of outputs) {
    const { model, output, factor } = contrastOutput;
    constant += factor * model.intercepts[output];
    getOutputWeights(contrastOutput).forEach((weight, index) => {
      weights[index] += factor * weight;
      constant += factor * weight * (means[index] - model.center[index]);
    });
  }
  const marginMap = { weights, intercepts: new Float32Array(1) };
  const inputMap = await projectWeightsToInputSpace(pipeline.features, marginMap, context.backend);
  return { weights: inputMap?.weights, constant };
}
