import { computeByteScatter } from './byte-scatter';
import { computeLeadingEigenpairs, createDenseOperator, type LinearOperator } from './eigen';
import { computeMeanCenteredGram } from './gram';
import { toFloat32Array } from '../matrix/join';
import type { TensorBackend } from '../graph/tensor-backend';
import { getValueType, type Matrix } from '../matrix/matrix';
import { computeScatter } from '../stats/moments';
import { applyAffine, computeCrossProduct } from './products';
import type { Random } from '../random';
import { computeKernelBandwidthStats } from '../stats/kernel-bandwidth';

export interface PrincipalComponents {
  /** Column means, of shape [columnCount]. */
  center: Float32Array;
  /**
   * Row-major, of shape [columnCount, componentCount], by descending variance. A component with
   * zero variance is all 0.
   */
  components: Float32Array;
  /** Fraction of the total variance that the components explain together. */
  explainedVarianceRatio: number;
}

interface CenteredOperator {
  center: Float32Array;
  operator: LinearOperator;
}

/** Above this size, matrix-free products cost less than forming the Gram or scatter matrix. */
const MAX_DENSE_SIZE = 2048;
/** Relative to the largest variance. Components below it are float32 rounding error. */
const MIN_RELATIVE_VARIANCE = 1e-11;

/**
 * Fits PCA to the rows of `matrix`.
 * @param componentCount At most min(rowCount, columnCount).
 */
export async function computePrincipalComponents(
  matrix: Matrix,
  componentCount: number,
  random: Random,
  backend: TensorBackend,
): Promise<PrincipalComponents> {
  const { rowCount, columnCount } = matrix;
  const isWide = rowCount < columnCount && rowCount <= MAX_DENSE_SIZE;
  const createOperator = isWide
    ? createGramOperator
    : columnCount <= MAX_DENSE_SIZE
      ? createScatterOperator
      : createMatrixFreeOperator;
  const { center, operator } = await createOperator(matrix, backend);
  const { values: eigenvalues, vectors } = await computeLeadingEigenpairs(
    operator,
    componentCount,
    random,
    backend,
  );
  // Xᵀ maps the eigenvectors of X·Xᵀ to those of XᵀX.
  const directions = isWide
    ? await computeCrossProduct(matrix, new Float32Array(vectors), backend, center)
    : vectors;
  const explainedVarianceRatio = operator.trace
    ? eigenvalues.reduce((sum, value) => sum + value) / operator.trace
    : 1;
  return {
    center,
    components: normalizeComponents(eigenvalues, directions),
    explainedVarianceRatio: Math.min(1, explainedVarianceRatio),
  };
}

/** Forms X·Xᵀ, of shape [rowCount, rowCount], for the centered matrix X. */
async function createGramOperator(
  matrix: Matrix,
  backend: TensorBackend,
): Promise<CenteredOperator> {
  const { center } = await computeKernelBandwidthStats(matrix, backend);
  return {
    center,
    operator: createDenseOperator(await computeMeanCenteredGram(matrix, center, backend), backend),
  };
}

/** Forms XᵀX, of shape [columnCount, columnCount], for the centered matrix X. */
async function createScatterOperator(
  matrix: Matrix,
  backend: TensorBackend,
): Promise<CenteredOperator> {
  if (getValueType(matrix) === 'bytes') {
    const { means, scatter } = await computeByteScatter(matrix, backend);
    return { center: new Float32Array(means), operator: createDenseOperator(scatter, backend) };
  }
  const { center } = await computeKernelBandwidthStats(matrix, backend);
  return {
    center,
    operator: createDenseOperator(await computeScatter(matrix, backend, center), backend),
  };
}

/** Applies XᵀX as two products with the centered matrix X, without forming it. */
async function createMatrixFreeOperator(
  matrix: Matrix,
  backend: TensorBackend,
): Promise<CenteredOperator> {
  const { center, squaredDistance } = await computeKernelBandwidthStats(matrix, backend);
  const multiply = async (vectors: Float64Array): Promise<Float64Array> => {
    const projections = await applyAffine(
      matrix,
      { weights: new Float32Array(vectors), center },
      backend,
    );
    return computeCrossProduct(matrix, toFloat32Array(projections), backend, center);
  };
  const trace = (squaredDistance / 2) * matrix.rowCount;
  return { center, operator: { size: matrix.columnCount, trace, multiply } };
}

/**
 * Scales each column of `vectors` to unit norm, with its largest entry positive, as scikit-learn
 * does.
 */
function normalizeComponents(eigenvalues: number[], vectors: Float64Array): Float32Array {
  const componentCount = eigenvalues.length;
  const squaredNorms = new Float64Array(componentCount);
  const dominantEntries = new Float64Array(componentCount);
  for (let index = 0; index < vectors.length;) {
    for (let component = 0; component < componentCount; component++, index++) {
      squaredNorms[component] += vectors[index] * vectors[index];
      if (Math.abs(vectors[index]) > Math.abs(dominantEntries[component]))
        dominantEntries[component] = vectors[index];
    }
  }
  const scales = squaredNorms.map((squaredNorm, component) =>
    squaredNorm > 0 && eigenvalues[component] > MIN_RELATIVE_VARIANCE * eigenvalues[0]
      ? Math.sign(dominantEntries[component]) / Math.sqrt(squaredNorm)
      : 0,
  );
  const components = new Float32Array(vectors.length);
  for (let index = 0; index < vectors.length;) {
    for (let component = 0; component < componentCount; component++, index++)
      components[index] = vectors[index] * scales[component];
  }
  return components;
}
