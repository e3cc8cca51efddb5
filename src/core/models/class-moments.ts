import { groupIndicesByCode } from '../math/matrix/indices';
import { computeSubsetMoments } from '../math/stats/row-moments';
import type { TrainingSet } from './classifier';

/** Per-class feature statistics. Both arrays are row-major, [classCount, columnCount]. */
export interface ClassMoments {
  means: Float64Array;
  /**
   * Population variances (divided by the class size). Exactly 0 for a column that is constant in a
   * class.
   */
  variances: Float64Array;
}

export function computeClassMoments({ features, labels, classes }: TrainingSet): ClassMoments {
  const means = new Float64Array(classes.length * features.columnCount);
  const variances = new Float64Array(means.length);
  groupIndicesByCode(labels, classes.length).forEach((rows, label) => {
    const moments = computeSubsetMoments(features, rows);
    means.set(moments.means, label * features.columnCount);
    variances.set(moments.variances, label * features.columnCount);
  });
  return { means, variances };
}

/** Feature statistics over all classes. Each array has shape [columnCount]. */
export interface PooledMoments {
  center: Float64Array;
  /** The pooled within-class variance. */
  withinVariances: Float64Array;
  /** The variance about the center. Exactly 0 for a constant column. */
  totalVariances: Float64Array;
}

export function poolMoments({ means, variances }: ClassMoments, counts: Int32Array): PooledMoments {
  const columnCount = means.length / counts.length;
  const rowCount = counts.reduce((sum, count) => sum + count);
  const [center, withinVariances, totalVariances] = [0, 0, 0].map(
    () => new Float64Array(columnCount),
  );
  for (let column = 0; column < columnCount; column++) {
    let shift = 0;
    let meanSquare = 0;
    for (let label = 0; label < counts.length; label++) {
      const fraction = counts[label] / rowCount;
      const difference = means[label * columnCount + column] - means[column];
      shift += fraction * difference;
      meanSquare += fraction * difference * difference;
      withinVariances[column] += fraction * variances[label * columnCount + column];
    }
    center[column] = means[column] + shift;
    totalVariances[column] = withinVariances[column] + Math.max(0, meanSquare - shift * shift);
  }
  return { center, withinVariances, totalVariances };
}
