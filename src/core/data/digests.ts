import { toDataView, splitIntoRowBlocks, type Matrix } from '../math/matrix/matrix';
import type { TableReader } from './dataset-reader';

/**
 * Hashes the bytes in [start, end) to 53 bits, which a number represents exactly. A collision among
 * a million rows is unlikely.
 */
export function computeByteDigest(view: DataView, start: number, end: number): number {
  let low = end - start;
  let high = 0x9e3779b9 | 0;
  let byteOffset = start;
  for (; byteOffset + 8 <= end; byteOffset += 8) {
    low = applyXxHashRound(low, view.getInt32(byteOffset, true));
    high = applyXxHashRound(high, view.getInt32(byteOffset + 4, true));
  }
  for (; byteOffset < end; byteOffset++) {
    low = finalizeHash(low ^ view.getUint8(byteOffset));
    high = finalizeHash(high ^ low);
  }
  return (
    (finalizeHash(high + finalizeHash(low)) >>> 11) * 2 ** 32 + (finalizeHash(low ^ high) >>> 0)
  );
}

/** Returns the digest of each row's bytes. */
export function digestRows(matrix: Matrix): Float64Array {
  const digests = new Float64Array(matrix.rowCount);
  for (const { start, rowCount, values } of splitIntoRowBlocks(matrix)) {
    const view = toDataView(values);
    const rowBytes = values.byteLength / rowCount;
    for (let row = 0; row < rowCount; row++) {
      digests[start + row] = computeByteDigest(view, row * rowBytes, (row + 1) * rowBytes);
    }
  }
  return digests;
}

/** Returns the digest of the table row of each of `keys`. */
export function digestCells({ columns }: TableReader, keys: Int32Array): Float64Array {
  const sources = columns.map((tableColumn) =>
    tableColumn.kind === 'number' ? tableColumn.numbers : tableColumn.column.codes,
  );
  const cells = new Float64Array(columns.length);
  const view = toDataView(cells);
  return new Float64Array(keys).map((key) => {
    for (let column = 0; column < cells.length; column++) {
      const cell = sources[column][key];
      // Canonicalize NaN and -0, since equal values must have equal bit patterns.
      cells[column] = Number.isNaN(cell) ? Infinity : cell + 0;
    }
    return computeByteDigest(view, 0, view.byteLength);
  });
}

/** Applies one round of xxHash32. */
function applyXxHashRound(state: number, word: number): number {
  const sum = (state + Math.imul(word, 0x85ebca77)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), 0x9e3779b1);
}

/** Applies the MurmurHash3 finalizer, in which every input bit affects every output bit. */
function finalizeHash(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}
