import { InputError } from '../../util/errors';
import { computeCholesky, type CholeskyFactor } from '../../math/linalg/cholesky';
import type { TensorBackend } from '../../math/graph/tensor-backend';
import type { WithinClassScatter } from './within-class-scatter';

/** The scaled identity matrix, variance·I, toward which covariances shrink, in scaled units. */
export interface ShrinkageTarget {
  /** The number of non-constant columns. */
  dimensionCount: number;
  variance: number;
}

/**
 * Σ = (1 − shrinkage)·covariance + ridge·I. `factor` factors the scatter's `gram` after the same
 * shrinkage.
 */
export interface ShrunkCovariance {
  shrinkage: number;
  ridge: number;
  factor: CholeskyFactor;
  /** log det Σ over the non-constant columns. */
  logDeterminant: number;
}

/** Large enough to exceed the rounding error of float32 products. */
const MIN_SHRINKAGE_PER_COLUMN = 1e-6;

/**
 * Estimates the shrinkage as the larger of the fraction of dimensions that the rows do not span,
 * and the oracle approximating shrinkage (Chen et al., 2010) weighted by dimensionCount / rowCount.
 * It is near 0 when rows far outnumber columns.
 *
 * @param maxRank An upper bound on the rank of the scatter matrix.
 */
export function estimateShrinkage(
  { gram, rowCount }: WithinClassScatter,
  { dimensionCount }: ShrinkageTarget,
  maxRank: number,
): number {
  const size = Math.sqrt(gram.length);
  let trace = 0;
  let squaredNorm = 0;
  for (let index = 0; index < gram.length; index += size + 1) trace += gram[index];
  for (let index = 0; index < gram.length; index++) squaredNorm += gram[index] * gram[index];
  const dispersion = squaredNorm - trace ** 2 / dimensionCount;
  const oasShrinkage =
    dispersion > 0 ? (squaredNorm + trace ** 2) / ((rowCount + 1) * dispersion) : Infinity;
  const weightedShrinkage = Math.min(1, oasShrinkage) * Math.min(1, dimensionCount / rowCount);
  return Math.min(
    1,
    Math.max(
      weightedShrinkage,
      1 - maxRank / dimensionCount,
      MIN_SHRINKAGE_PER_COLUMN * dimensionCount,
    ),
  );
}

export async function shrinkCovariance(
  { gram, residuals }: WithinClassScatter,
  target: ShrinkageTarget,
  shrinkage: number,
  backend: TensorBackend,
): Promise<ShrunkCovariance> {
  const size = Math.sqrt(gram.length);
  const ridge = shrinkage * target.variance;
  const shrunkGram = new Float64Array(gram.length);
  for (let index = 0; index < gram.length; index++)
    shrunkGram[index] = (1 - shrinkage) * gram[index];
  for (let index = 0; index < gram.length; index += size + 1) shrunkGram[index] += ridge;
  const factor = residuals && ridge === 0 ? null : await computeCholesky(shrunkGram, backend);
  if (!factor) {
    throw new InputError(
      `gda cannot invert the covariance with shrinkage=${shrinkage}: some features are constant or ` +
        'collinear, or there are too few items. Set a higher shrinkage, or omit it to estimate it.',
    );
  }
  // Each dimension outside the Gram matrix has the variance `ridge`.
  const missingDimensionCount = target.dimensionCount - size;
  const logDeterminant =
    factor.logDeterminant +
    (missingDimensionCount === 0 ? 0 : missingDimensionCount * Math.log(ridge));
  return { shrinkage, ridge, factor, logDeterminant };
}
