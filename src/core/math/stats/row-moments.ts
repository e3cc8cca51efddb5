import { countBelow } from '../matrix/indices';
import {
  MAX_BYTE_PRODUCT_TERMS,
  splitIntoRowBlocks,
  getRow,
  getValueType,
  type Matrix,
  type MatrixValues,
} from '../matrix/matrix';

export interface ColumnMoments {
  /** Shape [columnCount]. */
  means: Float64Array;
  /** Population variances, of shape [columnCount]. Exactly 0 for a constant column. */
  variances: Float64Array;
}

/**
 * Computes the column moments of a subset of rows, to float64 precision.
 * @param rows Row indices in ascending order; must not be empty.
 */
export function computeSubsetMoments(matrix: Matrix, rows: Int32Array): ColumnMoments {
  return getValueType(matrix) === 'bytes'
    ? computeByteMoments(matrix, rows)
    : computeFloatMoments(matrix, rows);
}

/** Shifts values by the first row, to avoid catastrophic cancellation when the offset is large. */
function computeFloatMoments(matrix: Matrix, rows: Int32Array): ColumnMoments {
  const sums = new Float64Array(matrix.columnCount);
  const squares = new Float64Array(matrix.columnCount);
  const origin = getRow(matrix, rows[0]);
  // The origin contributes 0 to both sums, so it pads the last group of four.
  const getRowOrOrigin = (index: number): MatrixValues =>
    index < rows.length ? getRow(matrix, rows[index]) : origin;
  for (let index = 1; index < rows.length; index += 4) {
    addFourFloatRows(sums, squares, origin, [
      getRowOrOrigin(index),
      getRowOrOrigin(index + 1),
      getRowOrOrigin(index + 2),
      getRowOrOrigin(index + 3),
    ]);
  }
  for (let column = 0; column < matrix.columnCount; column++) {
    const shift = sums[column] / rows.length;
    squares[column] = Math.max(0, squares[column] / rows.length - shift * shift);
    sums[column] = origin[column] + shift;
  }
  return { means: sums, variances: squares };
}

/** Accumulates four rows per pass, since updating the totals costs more than the arithmetic. */
function addFourFloatRows(
  sums: Float64Array,
  squares: Float64Array,
  origin: MatrixValues,
  [firstRow, secondRow, thirdRow, fourthRow]: MatrixValues[],
): void {
  for (let column = 0; column < sums.length; column++) {
    const base = origin[column];
    const a = firstRow[column] - base;
    const b = secondRow[column] - base;
    const c = thirdRow[column] - base;
    const d = fourthRow[column] - base;
    sums[column] += a + b + c + d;
    squares[column] += a * a + b * b + c * c + d * d;
  }
}

function computeByteMoments(matrix: Matrix, rows: Int32Array): ColumnMoments {
  const { columnCount } = matrix;
  const sums = new Float64Array(columnCount);
  const squares = new Float64Array(columnCount);
  for (const { start, rowCount: blockRowCount, values } of splitIntoRowBlocks(
    matrix,
    MAX_BYTE_PRODUCT_TERMS,
  )) {
    const blockRows = rows.subarray(
      countBelow(rows, start),
      countBelow(rows, start + blockRowCount),
    );
    if (blockRows.length === 0) continue;
    const offsets = blockRows.map((row) => (row - start) * columnCount);
    const totals = sumByteColumns(values as Uint8Array, offsets, columnCount);
    for (let column = 0; column < columnCount; column++) {
      sums[column] += totals[2 * column];
      squares[column] += totals[2 * column + 1];
    }
  }
  const denominator = 255 * rows.length;
  for (let column = 0; column < columnCount; column++) {
    squares[column] =
      Math.max(0, rows.length * squares[column] - sums[column] * sums[column]) /
      (denominator * denominator);
    sums[column] /= denominator;
  }
  return { means: sums, variances: squares };
}

/**
 * Returns the sum and sum of squares of each column, of shape [columnCount, 2], over the rows that
 * start at `offsets`.
 */
function sumByteColumns(bytes: Uint8Array, offsets: Int32Array, columnCount: number): Int32Array {
  const totals = new Int32Array(2 * columnCount);
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const unrolledRowCount = offsets.length & ~3;
  const unrolledColumnCount = columnCount & ~3;
  for (let index = 0; index < unrolledRowCount; index += 4) {
    addFourByteRows(totals, words, offsets, index, unrolledColumnCount);
  }
  offsets.forEach((offset, index) => {
    for (
      let column = index < unrolledRowCount ? unrolledColumnCount : 0;
      column < columnCount;
      column++
    ) {
      addFourBytes(totals, column, bytes[offset + column], 0, 0, 0);
    }
  });
  return totals;
}

/** Accumulates four rows. Reading four bytes as one word makes this three times as fast. */
function addFourByteRows(
  totals: Int32Array,
  words: DataView,
  offsets: Int32Array,
  index: number,
  columnCount: number,
): void {
  const firstOffset = offsets[index];
  const secondOffset = offsets[index + 1];
  const thirdOffset = offsets[index + 2];
  const fourthOffset = offsets[index + 3];
  for (let column = 0; column < columnCount; column += 4) {
    const a = words.getInt32(firstOffset + column, true);
    const b = words.getInt32(secondOffset + column, true);
    const c = words.getInt32(thirdOffset + column, true);
    const d = words.getInt32(fourthOffset + column, true);
    addFourBytes(totals, column, a, b, c, d);
    addFourBytes(totals, column + 1, a >> 8, b >> 8, c >> 8, d >> 8);
    addFourBytes(totals, column + 2, a >> 16, b >> 16, c >> 16, d >> 16);
    addFourBytes(totals, column + 3, a >> 24, b >> 24, c >> 24, d >> 24);
  }
}

/** Accumulates the least significant byte of each of `a`, `b`, `c` and `d`. */
function addFourBytes(
  totals: Int32Array,
  column: number,
  a: number,
  b: number,
  c: number,
  d: number,
): void {
  a &= 255;
  b &= 255;
  c &= 255;
  d &= 255;
  totals[2 * column] += a + b + c + d;
  totals[2 * column + 1] += a * a + b * b + c * c + d * d;
}
