import { computeCholesky, solveLower, solveUpper } from '../../math/linalg/cholesky';
import { computeCenteredGram, computeMeanCenteredGram } from '../../math/linalg/gram';
import { range } from '../../math/matrix/indices';
import type { TensorBackend } from '../../math/graph/tensor-backend';
import { createMatrixView, takeRows, type Matrix } from '../../math/matrix/matrix';
import { computeCrossProduct } from '../../math/linalg/products';
import { computeMedianVariance, type CenteredFeatures } from './centered-features';

/**
 * A wide matrix in an orthonormal basis of its row space. `coordinates` is [rowCount, rowCount].
 */
export interface RowSpace {
  coordinates: Matrix;
  /**
   * Maps coefficients fitted on `coordinates` around `center` to coefficients of the original
   * columns.
   */
  toInputSpace(outputs: Float64Array[], center: Float32Array): Promise<Float64Array[]>;
}

export const MAX_ROW_SPACE_ROWS = 3000;
const PROBE_ROW_COUNT = 16;
/** Added to the diagonal, as a fraction of its mean, to exceed float32 rounding error. */
const JITTER = 1e-5;
/** Above this ratio of mean to median variance, low-variance columns are lost to rounding. */
const MAX_VARIANCE_RATIO = 100;

/**
 * Computes the row space. L2-penalized weights are a linear combination of the rows, so a wide
 * problem can be solved in `rowCount` dimensions. With X·Xᵀ = L·Lᵀ, the basis is Xᵀ·L⁻ᵀ.
 *
 * @returns Null if the reduction would not save time for `outputCount` outputs, or would lose
 *   precision.
 */
export async function computeRowSpace(
  data: CenteredFeatures,
  outputCount: number,
  backend: TensorBackend,
): Promise<RowSpace | null> {
  const { features, center, variances } = data;
  const { rowCount, columnCount } = features;
  if (
    columnCount < 2 * rowCount ||
    rowCount > Math.min(MAX_ROW_SPACE_ROWS, 1000 + 100 * outputCount)
  )
    return null;
  const totalVariance = variances.reduce((sum, variance) => sum + variance);
  if (!(totalVariance / columnCount < MAX_VARIANCE_RATIO * computeMedianVariance(data)))
    return null;

  if (outputCount === 1 && (await isNearlyOrthogonal(data, backend))) return null;

  const gram = await computeMeanCenteredGram(features, center, backend);
  const jitteredGram = gram.slice();
  for (let index = 0; index < gram.length; index += rowCount + 1)
    jitteredGram[index] += JITTER * totalVariance;
  const factor = await computeCholesky(jitteredGram, backend);
  if (!factor) return null;
  const transposedCoordinates = await solveLower(factor, gram, backend);
  const coordinates = new Float32Array(gram.length);
  for (let row = 0, index = 0; row < rowCount; row++) {
    for (let axis = 0; axis < rowCount; axis++)
      coordinates[index++] = transposedCoordinates[axis * rowCount + row];
  }

  return {
    coordinates: createMatrixView(coordinates, rowCount),
    async toInputSpace(solutions, solutionCenter) {
      const solutionCount = solutions.length;
      const stackedSolutions = new Float64Array(rowCount * solutionCount);
      for (let index = 0; index < stackedSolutions.length; index++) {
        stackedSolutions[index] =
          solutions[index % solutionCount][Math.floor(index / solutionCount)];
      }
      const dualCoefficients = new Float32Array(
        await solveUpper(factor, stackedSolutions, backend),
      );
      const weights = await computeCrossProduct(features, dualCoefficients, backend, center);
      return solutions.map((reducedCoefficients, output) => {
        const fullCoefficients = new Float64Array(columnCount + 1);
        for (let index = 0; index < columnCount; index++)
          fullCoefficients[index] = weights[index * solutionCount + output];
        fullCoefficients[columnCount] = solutionCenter.reduce(
          (sum, mean, index) => sum - mean * reducedCoefficients[index],
          reducedCoefficients[rowCount],
        );
        return fullCoefficients;
      });
    },
  };
}

/**
 * Tests the cosines among `PROBE_ROW_COUNT` rows. Nearly orthogonal rows converge quickly without
 * the reduction.
 */
async function isNearlyOrthogonal(
  { features, center }: CenteredFeatures,
  backend: TensorBackend,
): Promise<boolean> {
  const probeRowCount = Math.min(PROBE_ROW_COUNT, features.rowCount);
  const probeRows = range(probeRowCount).map(
    (index) => (index * features.rowCount) / probeRowCount,
  );
  const gram = await computeCenteredGram(takeRows(features, probeRows), center, backend);
  let [diagonalSquares, offDiagonalSquares] = [0, 0];
  gram.forEach((value, index) =>
    index % (probeRowCount + 1) === 0
      ? (diagonalSquares += value ** 2)
      : (offDiagonalSquares += value ** 2),
  );
  return (offDiagonalSquares / (probeRowCount - 1)) * features.rowCount < diagonalSquares;
}
