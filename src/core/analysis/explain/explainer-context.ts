import { LRUCache } from 'lru-cache';
import type { ComputeContext } from '../../features/context';
import type { ImageShape } from '../../data/image';
import type { DatasetReader } from '../../data/dataset-reader';
import { createFeatureCache } from '../../features/cache';
import { applyFeatures, getFeatureStep } from '../../features/features';
import type { FeatureExtractor } from '../../features/step';
import { filterIndices, gatherValues, range } from '../../math/matrix/indices';
import type { Matrix } from '../../math/matrix/matrix';
import { computeColumnMoments } from '../../math/stats/moments';
import { Random } from '../../math/random';
import { type Pipeline } from '../../training/pipeline';

/** A fitted pipeline and its training items. */
export interface ExplainerContext<Reader extends DatasetReader = DatasetReader> {
  pipeline: Pipeline;
  reader: Reader;
  /** The item keys in training order, [rowCount]. `labels` has the same shape. */
  keys: Int32Array;
  labels: Int32Array;
  /** Keys whose files have been removed since training. */
  missingKeys: ReadonlySet<number>;
}

const SAMPLE_SIZE = 400;
const RANDOM_STREAM = 0x6578706c;
const cacheByPipeline = new WeakMap<Pipeline, LRUCache<string, object>>();

/**
 * Returns the value cached under `name`, or computes it. The cache lives as long as the pipeline.
 */
export async function getOrCompute<Value extends object>(
  { pipeline, reader }: ExplainerContext,
  name: string,
  compute: () => Promise<Value>,
): Promise<Value> {
  const cache = cacheByPipeline.get(pipeline) ?? new LRUCache({ max: 100 });
  const cacheKey = `${reader.fingerprint} ${name}`;
  const value = (cache.get(cacheKey) as Value | undefined) ?? (await compute());
  cacheByPipeline.set(pipeline, cache.set(cacheKey, value));
  return value;
}

/**
 * Returns a context with a temporary cache, so that single-use features do not evict shared
 * entries.
 */
export function withoutCache(context: ComputeContext): ComputeContext {
  return { ...context, cache: createFeatureCache() };
}

/** Returns the row indices of the training items whose files still exist. */
export function getExistingRows({ keys, missingKeys }: ExplainerContext): Int32Array {
  return filterIndices(range(keys.length), (row) => !missingKeys.has(keys[row]));
}

/** Returns the keys of a seeded sample of at most `size` of the training `rows`. */
export function sampleKeys(
  explainer: ExplainerContext,
  rows: Int32Array,
  size = SAMPLE_SIZE,
): Int32Array {
  const sampledIndices = new Random(0, RANDOM_STREAM).sample(
    rows.length,
    Math.min(size, rows.length),
  );
  return gatherValues(explainer.keys, gatherValues(rows, sampledIndices));
}

/**
 * Returns the extractors' output, such as pixels, before any transformer, [keys.length,
 * columnCount].
 */
export function extractRawFeatures(
  { pipeline, reader }: ExplainerContext,
  keys: Int32Array,
  context: ComputeContext,
): Promise<Matrix> {
  const extractorPipeline = { ...pipeline.features, transformers: [] };
  return applyFeatures(extractorPipeline, reader, keys, withoutCache(context));
}

/**
 * Computes the column moments of the raw features over a training sample. The means are the
 * baseline input.
 */
export function computeBaselineInput(
  explainer: ExplainerContext,
  context: ComputeContext,
): ReturnType<typeof computeColumnMoments> {
  return getOrCompute(explainer, 'baseline input', async () => {
    const sample = await extractRawFeatures(
      explainer,
      sampleKeys(explainer, getExistingRows(explainer)),
      context,
    );
    return computeColumnMoments(sample, context.backend);
  });
}

/** Returns the image shape if the raw features are exactly the pixels, otherwise null. */
export function getPixelShape({ features }: Pipeline): ImageShape | null {
  const [{ name, fitted: fittedState }, secondExtractor] = features.extractors;
  return secondExtractor
    ? null
    : (getFeatureStep<FeatureExtractor>(name).getPixelShape?.(fittedState) ?? null);
}
