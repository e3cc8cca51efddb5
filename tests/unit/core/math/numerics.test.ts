import * as fc from 'fast-check';
import { CholeskyDecomposition, Matrix as Dense } from 'ml-matrix';
import { expect, test } from 'vitest';
import { computeCholesky, solveCholesky, computeWhiteningMatrix } from '@core/math/linalg/cholesky';
import { computeMeanCenteredGram } from '@core/math/linalg/gram';
import { createMatrixView, getValueScale, type Matrix } from '@core/math/matrix/matrix';
import { sumRowsByClass, computeColumnMoments, computeScatter } from '@core/math/stats/moments';
import { applyAffine, computeCrossProduct } from '@core/math/linalg/products';
import { Random } from '@core/math/random';
import { computeSubsetMoments } from '@core/math/stats/row-moments';
import { softmaxRows } from '@core/math/stats/softmax';
import { createTestContext } from '../../../helpers/context';
import { createFilledMatrix, splitIntoBlocks } from '../../../helpers/matrices';

const { backend } = createTestContext();

function sampleNormals(count: number, seed: number, offset = 0) {
  const random = new Random(seed);
  return Float32Array.from({ length: count }, () => offset + random.normal());
}

function createDense(values: ArrayLike<number>, columnCount: number) {
  return Dense.from1DArray(values.length / columnCount, columnCount, Array.from(values));
}

function toDense(matrix: Matrix) {
  const values = matrix.blocks.flatMap((block) => Array.from(block));
  return createDense(values, matrix.columnCount).mul(getValueScale(matrix));
}

function expectClose(actual: Dense, expected: Dense, tolerance: number) {
  const scale = Math.max(1e-9, expected.clone().abs().max());
  expect(Dense.sub(actual, expected).abs().max() / scale).toBeLessThan(tolerance);
}

/** Creates a random matrix in two blocks. Float values have a mean of 1e4. */
function createRandomMatrix(rowCount: number, columnCount: number, usesBytes: boolean): Matrix {
  const floats = sampleNormals(rowCount * columnCount, rowCount, 1e4);
  const values = usesBytes ? Uint8Array.from(floats, (value) => value * 1000) : floats;
  return {
    rowCount,
    columnCount,
    blocks: [values.subarray(0, columnCount), values.subarray(columnCount)],
  };
}

test.each([
  [7, 3, false],
  [7, 3, true],
  [300, 401, false],
  [5000, 30, true],
])(
  'products and moments of %i × %i agree with float64 (bytes: %s)',
  async (rowCount, columnCount, usesBytes) => {
    const matrix = createRandomMatrix(rowCount, columnCount, usesBytes);
    const referenceMatrix = toDense(matrix);
    const { means, variances } = await computeColumnMoments(matrix, backend);
    expectClose(
      createDense(means, columnCount),
      createDense(referenceMatrix.mean('column'), columnCount),
      1e-5,
    );
    const expectedVariances = referenceMatrix.variance('column', { unbiased: false });
    expectClose(
      createDense(variances, columnCount),
      createDense(expectedVariances, columnCount),
      1e-4,
    );

    const center = new Float32Array(means);
    const centeredMatrix = referenceMatrix.clone().subRowVector(Array.from(center));
    const products = await computeScatter(matrix, backend, center);
    expectClose(
      createDense(products, columnCount),
      centeredMatrix.transpose().mmul(centeredMatrix),
      1e-5,
    );

    const [weights, intercepts] = [sampleNormals(columnCount * 2, 1), sampleNormals(2, 2)];
    const affineOutput = await applyAffine(matrix, { weights, intercepts, center }, backend);
    const expected = centeredMatrix
      .mmul(createDense(weights, 2))
      .addRowVector(Array.from(intercepts));
    expectClose(toDense(affineOutput), expected, 1e-5);

    const labels = Int32Array.from({ length: rowCount }, (_, row) => row % 2);
    const oneHot = Float32Array.from(
      { length: rowCount * 2 },
      (_, index) => +(labels[index >> 1] === index % 2),
    );
    const sums = createDense(oneHot, 2).transpose().mmul(referenceMatrix);
    expectClose(createDense(sumRowsByClass(matrix, labels, 2), columnCount), sums, 1e-12);
    expectClose(
      createDense(await computeCrossProduct(matrix, oneHot, backend), 2),
      sums.transpose(),
      1e-5,
    );
  },
);

test('the moments of a row subset of a byte matrix are exact for any shape', async () => {
  const dimension = fc.integer({ min: 1, max: 19 });
  await fc.assert(
    fc.property(
      fc.nat(),
      dimension,
      dimension,
      dimension,
      (seed, rowCount, columnCount, blockRowCount) => {
        const random = new Random(seed);
        const matrix = createFilledMatrix(rowCount, columnCount, 'bytes', () =>
          random.nextInt(256),
        );
        const rowIndices = random.sample(rowCount, 1 + random.nextInt(rowCount));
        const referenceMatrix = toDense(matrix).subMatrixRow([...rowIndices]);
        const { means, variances } = computeSubsetMoments(
          splitIntoBlocks(matrix, blockRowCount),
          rowIndices,
        );
        expectClose(
          createDense(means, columnCount),
          createDense(referenceMatrix.mean('column'), columnCount),
          1e-12,
        );
        const expectedVariances = referenceMatrix.variance('column', { unbiased: false });
        expectClose(
          createDense(variances, columnCount),
          createDense(expectedVariances, columnCount),
          1e-12,
        );
      },
    ),
    { seed: 1 },
  );
});

test('column variances of 100,000 near-maximum bytes do not overflow', async () => {
  const matrix = createFilledMatrix(100_000, 4, 'bytes', (row) => 255 - (row % 2));
  const { variances } = await computeColumnMoments(matrix, backend);
  variances.forEach((variance) => expect(variance * 255 ** 2).toBeCloseTo(0.25, 9));
});

test.each([
  [300, 350, true, 1e-12],
  [3, 40_000, true, 1e-5],
  [300, 350, false, 1e-5],
])(
  'the Gram matrix of %i × %i agrees with float64 (bytes: %s)',
  async (rowCount, columnCount, usesBytes, tolerance) => {
    const matrix = createRandomMatrix(rowCount, columnCount, usesBytes);
    const mean = toDense(matrix).mean('column');
    const centeredMatrix = toDense(matrix).subRowVector(usesBytes ? mean : mean.map(Math.fround));
    const gram = await computeMeanCenteredGram(matrix, new Float32Array(mean), backend);
    expectClose(
      createDense(gram, rowCount),
      centeredMatrix.mmul(centeredMatrix.transpose()),
      tolerance,
    );
  },
);

test.each([3, 200_000])(
  'a constant column of %i rows has a variance of exactly 0',
  async (rowCount) => {
    for (const values of [
      new Float32Array(rowCount).fill(1234.567),
      new Uint8Array(rowCount).fill(77),
    ]) {
      expect((await computeColumnMoments(createMatrixView(values, 1), backend)).variances[0]).toBe(
        0,
      );
    }
  },
);

test.each([1, 5, 96, 97, 250])(
  'a Cholesky factor of size %i gives the solution, whitening matrix and log-determinant',
  async (size) => {
    const rows = createDense(sampleNormals((size + 5) * size, size), size);
    const gramMatrix = rows.transpose().mmul(rows);
    const factor = (await computeCholesky(Float64Array.from(gramMatrix.to1DArray()), backend))!;
    const rightHandSide = new Float64Array(sampleNormals(size * 3, 9));
    expectClose(
      gramMatrix.mmul(createDense(await solveCholesky(factor, rightHandSide, backend), 3)),
      createDense(rightHandSide, 3),
      1e-9,
    );
    const whiteningMatrix = createDense(await computeWhiteningMatrix(factor, backend), size);
    expectClose(
      whiteningMatrix.transpose().mmul(gramMatrix).mmul(whiteningMatrix),
      Dense.eye(size),
      1e-9,
    );
    const diagonal = new CholeskyDecomposition(gramMatrix).lowerTriangularMatrix.diag();
    expect(factor.logDeterminant).toBeCloseTo(2 * Dense.rowVector(diagonal).log().sum(), 6);
  },
);

test('Cholesky factorization returns null for a matrix that is not positive definite', async () => {
  expect(await computeCholesky(Float64Array.of(1, 2, 2, 1), backend)).toBeNull();
  expect(await computeCholesky(Float64Array.of(1, NaN, NaN, 1), backend)).toBeNull();
});

test('softmax sums to 1 and preserves the argmax of any finite log-odds', async () => {
  const logOdds = fc.array(fc.double({ min: -1e6, max: 1e6, noNaN: true }), { minLength: 1 });
  await fc.assert(
    fc.property(logOdds, (values) => {
      const probabilities = softmaxRows(Float64Array.from(values), values.length);
      expect(probabilities.reduce((sum, probability) => sum + probability)).toBeCloseTo(1, 12);
      expect(probabilities[values.indexOf(Math.max(...values))]).toBe(Math.max(...probabilities));
    }),
    { seed: 1 },
  );
});
