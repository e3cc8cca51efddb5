import { countByCode } from '../../math/matrix/indices';
import type { TensorBackend } from '../../math/graph/tensor-backend';
import {
  computeClassMoments,
  poolMoments,
  type ClassMoments,
  type PooledMoments,
} from '../class-moments';
import type { TrainingSet } from '../classifier';
import { computeInverseRanges } from './ranges';
import type { ShrunkCovariance, ShrinkageTarget } from './shrinkage';
import type { ScaledSamples, WithinClassScatter } from './within-class-scatter';

/** The training statistics that both LDA and QDA use. */
export interface ClassStatistics extends ScaledSamples, ClassMoments, PooledMoments {
  shrinkageTarget: ShrinkageTarget;
}

/** The covariance of one class (QDA) or of all classes (LDA), for display. */
export interface CovarianceSummary {
  shrinkage: number;
  /**
   * The shrunk covariance in feature units, [columnCount, columnCount]. Null above
   * `MAX_STORED_COVARIANCE_SIZE` columns.
   */
  matrix: Float64Array | null;
}

/** The floor on the target variance for classes with no variance, in range-scaled units. */
const MIN_VARIANCE = 1e-8;
const MAX_STORED_COVARIANCE_SIZE = 64;

export async function computeClassStatistics(
  data: TrainingSet,
  backend: TensorBackend,
): Promise<ClassStatistics> {
  const { features, labels, classes } = data;
  const moments = computeClassMoments(data);
  const pooledMoments = poolMoments(moments, countByCode(labels, classes.length));
  const scales = await computeInverseRanges(features, backend);
  const dimensionCount = Math.max(1, countPositive(scales));
  const variance = Math.max(
    MIN_VARIANCE,
    sumScaledVariances(pooledMoments.withinVariances, scales) / dimensionCount,
  );
  return {
    features,
    labels,
    scales,
    shrinkageTarget: { dimensionCount, variance },
    ...moments,
    ...pooledMoments,
  };
}

export function sumScaledVariances(variances: Float64Array, scales: Float64Array): number {
  return variances.reduce((sum, variance, column) => sum + variance * scales[column] ** 2, 0);
}

export function countPositive(values: Float64Array): number {
  return values.reduce((count, value) => count + Number(value > 0), 0);
}

export function summarizeCovariance(
  { gram, residuals, rowCount }: WithinClassScatter,
  { shrinkage, ridge }: ShrunkCovariance,
  scales: Float64Array,
): CovarianceSummary {
  const columnCount = scales.length;
  if (columnCount > MAX_STORED_COVARIANCE_SIZE) return { shrinkage, matrix: null };
  const matrix = new Float64Array(columnCount * columnCount).map((_, index) => {
    const [row, column] = [Math.floor(index / columnCount), index % columnCount];
    let covariance = residuals ? 0 : gram[index];
    for (let offset = 0; residuals && offset < residuals.length; offset += columnCount) {
      covariance += (residuals[offset + row] * residuals[offset + column]) / rowCount;
    }
    const scaledCovariance = (1 - shrinkage) * covariance + (row === column ? ridge : 0);
    return scales[row] * scales[column] && scaledCovariance / (scales[row] * scales[column]);
  });
  return { shrinkage, matrix };
}
