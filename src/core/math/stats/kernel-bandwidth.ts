import type { TensorBackend } from '../graph/tensor-backend';
import type { Matrix } from '../matrix/matrix';
import { computeColumnMoments } from './moments';

/** The location and scale of a set of rows, from which an RBF kernel's bandwidth is derived. */
export interface KernelBandwidthStats {
  /** Column means, of shape [columnCount]. */
  center: Float32Array;
  /** Mean squared distance over all pairs of rows, or 1 if all rows are equal. */
  squaredDistance: number;
}

export async function computeKernelBandwidthStats(
  matrix: Matrix,
  backend: TensorBackend,
): Promise<KernelBandwidthStats> {
  const { means, variances } = await computeColumnMoments(matrix, backend);
  const totalVariance = variances.reduce((sum, variance) => sum + variance);
  return { center: Float32Array.from(means), squaredDistance: 2 * totalVariance || 1 };
}
