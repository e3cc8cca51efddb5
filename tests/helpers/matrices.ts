import {
  createMatrix,
  splitIntoRowBlocks,
  type Matrix,
  type ValueType,
} from '@core/math/matrix/matrix';

/** Creates a matrix whose stored value at each cell is `getValue(row, column)`. */
export function createFilledMatrix(
  rowCount: number,
  columnCount: number,
  type: ValueType,
  getValue: (row: number, column: number) => number,
) {
  const matrix = createMatrix(rowCount, columnCount, type);
  for (const { start, values } of splitIntoRowBlocks(matrix, 1)) {
    for (let column = 0; column < columnCount; column++) values[column] = getValue(start, column);
  }
  return matrix;
}

/** Copies `matrix` into blocks of `blockRowCount` rows. */
export function splitIntoBlocks(matrix: Matrix, blockRowCount: number): Matrix {
  return {
    ...matrix,
    blocks: splitIntoRowBlocks(matrix, blockRowCount).map(({ values }) => values.slice()),
  };
}
