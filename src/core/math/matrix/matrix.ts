import { createObjectCodec } from '../../util/codec';

/** Matrix storage. A byte b represents b / 255, so pixels can be features without conversion. */
export type MatrixValues = Float32Array | Uint8Array;

/**
 * A row-major matrix, stored as blocks of complete rows with one value type. Blocks keep each
 * allocation under Electron's limit and allow row ranges to be views. Functions must not modify a
 * matrix that they receive as an argument.
 */
export interface Matrix {
  rowCount: number;
  columnCount: number;
  blocks: MatrixValues[];
}

export interface RowBlock {
  /** Index in the matrix of the block's first row. */
  start: number;
  rowCount: number;
  values: MatrixValues;
}

export type ValueType = 'bytes' | 'floats';

/**
 * Worker threads read shared memory without a copy. It is not the default because V8 does not count
 * a SharedArrayBuffer toward its garbage collection thresholds, so temporary ones accumulate.
 */
export type MemoryKind = 'private' | 'shared';

/** Maximum number of byte products whose sum is guaranteed to be less than 2³¹. */
export const MAX_BYTE_PRODUCT_TERMS = 2 ** 15;

const MAX_BLOCK_BYTES = 256 * 2 ** 20;

/** Allocates a zero-filled matrix. */
export function createMatrix(
  rowCount: number,
  columnCount: number,
  type: ValueType,
  memory: MemoryKind = 'private',
): Matrix {
  const BufferType = memory === 'shared' ? SharedArrayBuffer : ArrayBuffer;
  const Type = type === 'bytes' ? Uint8Array : Float32Array;
  const rowBytes = columnCount * Type.BYTES_PER_ELEMENT;
  const blockRowCount = Math.max(1, Math.floor(MAX_BLOCK_BYTES / rowBytes));
  const blocks: MatrixValues[] = [];
  for (let start = 0; start < rowCount; start += blockRowCount) {
    const buffer = new BufferType(Math.min(blockRowCount, rowCount - start) * rowBytes);
    blocks.push(type === 'bytes' ? new Uint8Array(buffer) : new Float32Array(buffer));
  }
  return { rowCount, columnCount, blocks };
}

/** Wraps row-major `values` as a matrix, without copying. */
export function createMatrixView(values: MatrixValues, columnCount: number): Matrix {
  return { rowCount: values.length / columnCount, columnCount, blocks: [values] };
}

export function getValueType(matrix: Matrix): ValueType {
  return matrix.blocks[0] instanceof Uint8Array ? 'bytes' : 'floats';
}

/** Returns the factor that converts a stored value to the number it represents. */
export function getValueScale(matrix: Matrix): number {
  return getValueType(matrix) === 'bytes' ? 1 / 255 : 1;
}

/** Returns consecutive views that cover `matrix`, each with at most `maxRowCount` rows. */
export function splitIntoRowBlocks(
  matrix: Matrix,
  maxRowCount: number = matrix.rowCount,
): RowBlock[] {
  const { columnCount } = matrix;
  const views: RowBlock[] = [];
  let start = 0;
  for (const block of matrix.blocks) {
    const blockRowCount = block.length / columnCount;
    for (let firstRow = 0; firstRow < blockRowCount; firstRow += maxRowCount) {
      const rowCount = Math.min(maxRowCount, blockRowCount - firstRow);
      const values = block.subarray(firstRow * columnCount, (firstRow + rowCount) * columnCount);
      views.push({ start, rowCount, values });
      start += rowCount;
    }
  }
  return views;
}

/**
 * Returns a view of one row's stored (unscaled) values.
 * @throws RangeError if `row` is not less than the row count.
 */
export function getRow(matrix: Matrix, row: number): MatrixValues {
  let offset = row * matrix.columnCount;
  for (const block of matrix.blocks) {
    if (offset < block.length) return block.subarray(offset, offset + matrix.columnCount);
    offset -= block.length;
  }
  throw new RangeError(`Row ${row} is out of range for a matrix of ${matrix.rowCount} rows.`);
}

/** Returns a view of the rows in [start, end). */
export function sliceRows(matrix: Matrix, start: number, end: number): Matrix {
  const { columnCount } = matrix;
  const blocks = splitIntoRowBlocks(matrix)
    .filter((block) => block.start < end && block.start + block.rowCount > start)
    .map(({ start: firstRow, values }) =>
      values.subarray(Math.max(0, start - firstRow) * columnCount, (end - firstRow) * columnCount),
    );
  return { rowCount: end - start, columnCount, blocks };
}

/** Returns the rows at `rowIndices`: a view if the indices are consecutive, otherwise a copy. */
export function takeRows(matrix: Matrix, rowIndices: Int32Array): Matrix {
  if (rowIndices.length > 0 && rowIndices.every((row, index) => row === rowIndices[0] + index)) {
    return sliceRows(matrix, rowIndices[0], rowIndices[0] + rowIndices.length);
  }
  const subsetMatrix = createMatrix(rowIndices.length, matrix.columnCount, getValueType(matrix));
  for (const block of splitIntoRowBlocks(subsetMatrix)) {
    for (let row = 0; row < block.rowCount; row++) {
      block.values.set(getRow(matrix, rowIndices[block.start + row]), row * matrix.columnCount);
    }
  }
  return subsetMatrix;
}

/** Returns the matrix in shared memory, copying only the blocks that are not there yet. */
export function toSharedMatrix(matrix: Matrix): Matrix {
  const blocks = matrix.blocks.map((block) => {
    if (!(block.buffer instanceof ArrayBuffer)) return block;
    const buffer = new SharedArrayBuffer(block.byteLength);
    const copy = block instanceof Uint8Array ? new Uint8Array(buffer) : new Float32Array(buffer);
    copy.set(block);
    return copy;
  });
  return { ...matrix, blocks };
}

export function toDataView(bytes: ArrayBufferView): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/**
 * The float that each byte represents. Models use it to treat byte and float inputs identically.
 */
export const BYTE_VALUES = Float32Array.from({ length: 256 }, (_, byte) => byte / 255);

export const matrixCodec = createObjectCodec<Matrix>({
  rowCount: 'rows',
  columnCount: 'columns',
  blocks: 'blocks',
});
