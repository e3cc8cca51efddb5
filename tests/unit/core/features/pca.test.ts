import { expect, test } from 'vitest';
import { pca } from '@core/features/transformers/pca';
import { toFloat32Array } from '@core/math/matrix/join';
import { createMatrixView, type Matrix } from '@core/math/matrix/matrix';
import { mapRows } from '@core/math/graph/subgraph';
import { createTestContext } from '../../../helpers/context';
import { createFilledMatrix } from '../../../helpers/matrices';
import cases from './fixtures/pca.json';

const context = createTestContext();

async function fitTransform(matrix: Matrix, dims: number) {
  const fittedPca = await pca.fit(matrix, { dims }, context);
  return {
    ...fittedPca,
    scores: toFloat32Array(await mapRows(matrix, pca.createSubgraph(fittedPca), context.backend)),
  };
}

function createPixelMatrix(rowCount: number, columnCount: number) {
  const createWaveTable = (length: number, getValue: (index: number, wave: number) => number) =>
    Array.from({ length }, (_, index) =>
      Float64Array.from({ length: 60 }, (_, w) => getValue(index, w + 1)),
    );
  const rowWaves = createWaveTable(rowCount, (row, wave) => Math.sin(row * wave ** 2 * 0.37));
  const columnWaves = createWaveTable(
    columnCount,
    (column, wave) => Math.cos(column * wave * 0.11 + wave) / wave,
  );
  return createFilledMatrix(rowCount, columnCount, 'bytes', (row, column) => {
    let waveSum = 0;
    for (let wave = 0; wave < 60; wave++)
      waveSum += rowWaves[row][wave] * columnWaves[column][wave];
    return Math.floor(128 + 25 * waveSum);
  });
}

test.for(cases)(
  'pca matches scikit-learn on $rows × $columns',
  async ({ rows: rowCount, columns: columnCount, firstRows }) => {
    const bytes = createPixelMatrix(rowCount, columnCount);
    for (const matrix of [bytes, createMatrixView(toFloat32Array(bytes), columnCount)]) {
      const { scores } = await fitTransform(matrix, 4);
      firstRows.forEach((expected, index) => expect(scores[index]).toBeCloseTo(expected, 3));
    }
  },
);

test.for([0, 1, 2, 3])('pca explains all the variance of data of rank %i', async (rank) => {
  const matrix = createFilledMatrix(400, 300, 'floats', (row, column) =>
    column < rank ? 100 ** column * Math.sin(row * (column + 1)) : 5,
  );
  const { scores, explainedVarianceRatio } = await fitTransform(matrix, 10);
  expect(explainedVarianceRatio).toBeCloseTo(1, 6);
  expect(scores.every(Number.isFinite)).toBe(true);
  const expectedScores = Array.from(toFloat32Array(matrix).subarray(300, 300 + rank)).reverse();
  expectedScores.forEach((value, axis) => expect(scores[10 + axis] / value).toBeCloseTo(1, 1));
});

test('pca limits the component count to the row count', async () => {
  const { scores } = await fitTransform(createPixelMatrix(3, 20), 50);
  expect(scores).toHaveLength(9);
});
