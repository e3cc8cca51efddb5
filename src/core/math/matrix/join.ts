import {
  createMatrix,
  splitIntoRowBlocks,
  getRow,
  getValueScale,
  getValueType,
  type Matrix,
} from './matrix';

const VALUE_BY_BYTE = Float32Array.from({ length: 256 }, (_, byte) => byte * (1 / 255));

/**
 * Concatenates matrices of equal row count horizontally. The result has bytes only if all parts do.
 */
export function joinColumns(parts: Matrix[]): Matrix {
  if (parts.length === 1) return parts[0];
  const columnCount = parts.reduce((sum, part) => sum + part.columnCount, 0);
  const type = parts.every((part) => getValueType(part) === 'bytes') ? 'bytes' : 'floats';
  const joinedMatrix = createMatrix(parts[0].rowCount, columnCount, type);
  for (const { start, rowCount, values } of splitIntoRowBlocks(joinedMatrix)) {
    let firstColumn = 0;
    for (const part of parts) {
      const scale = type === 'bytes' ? 1 : getValueScale(part);
      for (let row = 0; row < rowCount; row++) {
        const source = getRow(part, start + row);
        const offset = row * columnCount + firstColumn;
        if (scale === 1) values.set(source, offset);
        else writeByteValues(source as Uint8Array, values as Float32Array, offset);
      }
      firstColumn += part.columnCount;
    }
  }
  return joinedMatrix;
}

/** Concatenates matrices of equal column count vertically, without copying. */
export function joinRows(parts: Matrix[]): Matrix {
  return {
    rowCount: parts.reduce((sum, part) => sum + part.rowCount, 0),
    columnCount: parts[0].columnCount,
    blocks: parts.flatMap((part) => part.blocks),
  };
}

/**
 * Returns the scaled values as one row-major array of shape [rowCount, columnCount]. It may share
 * memory with `matrix`.
 */
export function toFloat32Array(matrix: Matrix): Float32Array {
  const [firstBlock] = matrix.blocks;
  if (matrix.blocks.length === 1 && firstBlock instanceof Float32Array) return firstBlock;
  const floats = new Float32Array(matrix.rowCount * matrix.columnCount);
  for (const { start, values } of splitIntoRowBlocks(matrix))
    floats.set(values, start * matrix.columnCount);
  const scale = getValueScale(matrix);
  if (scale !== 1) for (let index = 0; index < floats.length; index++) floats[index] *= scale;
  return floats;
}

/** A function of its own, so that V8 sees one array type at each access. */
function writeByteValues(bytes: Uint8Array, target: Float32Array, offset: number): void {
  for (let index = 0; index < bytes.length; index++) {
    target[offset + index] = VALUE_BY_BYTE[bytes[index]];
  }
}
