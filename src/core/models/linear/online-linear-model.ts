import { dot } from '../../math/optimize/lbfgs';
import { getRow, getValueScale, type Matrix, type MatrixValues } from '../../math/matrix/matrix';
import { computeMedianVariance, type CenteredFeatures } from './centered-features';

/**
 * Features with a center and variance-scaled learning rates, both [columnCount], for online
 * updates.
 */
export interface ScaledRows {
  features: Matrix;
  center: Float32Array;
  /** `center` on the matrix's raw scale. */
  rawCenter: Float64Array;
  /** Normalized so that a step of 1 changes a typical row's margin by about 1. */
  featureLearningRates: Float64Array;
  interceptLearningRate: number;
}

/**
 * Variances are floored at the smaller of this and their median, so rare features are not
 * amplified.
 */
const VARIANCE_FLOOR = 0.05;

export function createScaledRows(rows: CenteredFeatures): ScaledRows {
  const { features, center, variances } = rows;
  const minVariance = Math.min(VARIANCE_FLOOR, computeMedianVariance(rows));
  const inverseVariances = variances.map((variance) =>
    variance > 0 ? 1 / Math.max(variance, minVariance) : 0,
  );
  const squaredNorm = inverseVariances.reduce(
    (sum, inverseVariance, column) => sum + inverseVariance * variances[column],
    0,
  );
  // The intercept is the weight of a constant column, scaled to converge as fast as the others.
  const interceptScale = 1 + squaredNorm / 20;
  return {
    features,
    center,
    rawCenter: Float64Array.from(center, (mean) => mean / getValueScale(features)),
    featureLearningRates: inverseVariances.map(
      (inverseVariance) => inverseVariance / (squaredNorm + interceptScale),
    ),
    interceptLearningRate: interceptScale / (squaredNorm + interceptScale),
  };
}

/** A binary linear model that is updated one row at a time. */
export class OnlineLinearModel {
  private readonly weights: Float64Array;
  private intercept = 0;
  /** weights · rawCenter */
  private centerProduct = 0;
  private coefficientSums: Float64Array;
  private snapshotCount = 0;
  private row: MatrixValues;
  private readonly scale: number;

  constructor(private readonly rows: ScaledRows) {
    this.weights = new Float64Array(rows.features.columnCount);
    this.coefficientSums = new Float64Array(rows.features.columnCount + 1);
    this.row = getRow(rows.features, 0);
    this.scale = getValueScale(rows.features);
  }

  /** Returns the output for the row at `index`, and selects that row for `updateWeights`. */
  predictRow(index: number): number {
    const { weights } = this;
    const row = (this.row = getRow(this.rows.features, index));
    // Four independent accumulators avoid a dependency chain between the additions.
    let sum0 = 0;
    let sum1 = 0;
    let sum2 = 0;
    let sum3 = 0;
    const unrolledEnd = weights.length & ~3;
    for (let column = 0; column < unrolledEnd; column += 4) {
      sum0 += weights[column] * row[column];
      sum1 += weights[column + 1] * row[column + 1];
      sum2 += weights[column + 2] * row[column + 2];
      sum3 += weights[column + 3] * row[column + 3];
    }
    for (let column = unrolledEnd; column < weights.length; column++)
      sum0 += weights[column] * row[column];
    return (sum0 + sum1 + sum2 + sum3 - this.centerProduct) * this.scale + this.intercept;
  }

  /** Takes a step that changes the output for the last predicted row in the direction of `step`. */
  updateWeights(step: number): void {
    const { weights, row } = this;
    const { rawCenter, featureLearningRates, interceptLearningRate } = this.rows;
    const scaledStep = step * this.scale;
    let centerProduct = 0;
    for (let column = 0; column < weights.length; column++) {
      const center = rawCenter[column];
      centerProduct +=
        center *
        (weights[column] += scaledStep * featureLearningRates[column] * (row[column] - center));
    }
    this.centerProduct = centerProduct;
    this.intercept += step * interceptLearningRate;
  }

  /**
   * Applies a proximal L2 step of size `shrinkage`, and adds the coefficients to the running
   * average.
   */
  applyPenalty(shrinkage: number): void {
    const { weights, coefficientSums } = this;
    const { featureLearningRates, rawCenter } = this.rows;
    for (let column = 0; column < weights.length; column++) {
      coefficientSums[column] += weights[column] /= 1 + shrinkage * featureLearningRates[column];
    }
    this.centerProduct = dot(weights, rawCenter);
    coefficientSums[weights.length] += this.intercept;
    this.snapshotCount++;
  }

  /**
   * Returns the mean coefficients since the last call, [columnCount + 1] with the intercept last,
   * and resets the mean. Averaging reduces the variance of the iterates.
   */
  takeAveragedCoefficients(): Float64Array {
    const mean = this.coefficientSums;
    for (let column = 0; column < mean.length; column++) mean[column] /= this.snapshotCount;
    [this.coefficientSums, this.snapshotCount] = [new Float64Array(mean.length), 0];
    return mean;
  }
}
