import type { TensorBackend } from '../../math/graph/tensor-backend';
import type { Matrix } from '../../math/matrix/matrix';
import { computeColumnMoments } from '../../math/stats/moments';

/**
 * Features with their column means (`center`) and variances, both [columnCount]. `features` itself
 * is not modified.
 */
export interface CenteredFeatures {
  features: Matrix;
  center: Float32Array;
  variances: Float64Array;
}

export async function computeCenteredFeatures(
  features: Matrix,
  backend: TensorBackend,
): Promise<CenteredFeatures> {
  const { means, variances } = await computeColumnMoments(features, backend);
  return { features, center: new Float32Array(means), variances };
}

/** Returns the total variance: the mean squared distance of a row from the center. */
export function sumVariances({ variances }: CenteredFeatures): number {
  return variances.reduce((sum, variance) => sum + variance);
}

/** Returns the median variance of the non-constant columns, or NaN if there are none. */
export function computeMedianVariance({ variances }: CenteredFeatures): number {
  const positiveVariances = variances.filter((variance) => variance > 0).sort();
  return positiveVariances.at(positiveVariances.length >> 1) ?? NaN;
}
