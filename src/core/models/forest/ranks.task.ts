import type { Task } from '../../math/context';
import { splitIntoRowBlocks, type Matrix } from '../../math/matrix/matrix';

export const COLUMNS_PER_TASK = 32;
/** In a column with more unique values than this, adjacent values share a rank. */
export const MAX_RANK_COUNT = 2 ** 16;

/**
 * Writes the dense ranks of up to `COLUMNS_PER_TASK` columns, starting at `firstColumn`, into
 * `ranks`, [rowCount, columnCount]. Returns the maximum number of unique values in those columns.
 */
export const task: Task<{ features: Matrix; firstColumn: number; ranks: Uint16Array }, number> = {
  name: 'ranks',
  run({ features, firstColumn, ranks }) {
    const { rowCount } = features;
    const columnCount = Math.min(COLUMNS_PER_TASK, features.columnCount - firstColumn);
    const columns = copyColumns(features, firstColumn, columnCount);
    const sorter = new RadixSorter(rowCount);
    let maxUniqueCount = 0;
    for (let column = 0; column < columnCount; column++) {
      const values = columns.subarray(column * rowCount, (column + 1) * rowCount);
      maxUniqueCount = Math.max(maxUniqueCount, replaceByRanks(values, sorter.argsort(values)));
    }
    for (let row = 0; row < rowCount; row++) {
      const offset = row * features.columnCount + firstColumn;
      for (let index = 0; index < columnCount; index++)
        ranks[offset + index] = columns[index * rowCount + row];
    }
    return maxUniqueCount;
  },
};

/** Copies `columnCount` columns into a column-major array, [count, rowCount]. */
function copyColumns(features: Matrix, firstColumn: number, columnCount: number): Float32Array {
  const copy = new Float32Array(columnCount * features.rowCount);
  for (const { start, rowCount, values } of splitIntoRowBlocks(features)) {
    for (let row = 0; row < rowCount; row++) {
      const offset = row * features.columnCount + firstColumn;
      for (let index = 0; index < columnCount; index++)
        copy[index * features.rowCount + start + row] = values[offset + index];
    }
  }
  return copy;
}

/** Replaces `values` by their dense ranks in place, and returns the number of unique values. */
function replaceByRanks(values: Float32Array, order: Int32Array): number {
  let previousValue = NaN;
  let uniqueCount = 0;
  for (let index = 0; index < order.length; index++) {
    const value = values[order[index]];
    if (value !== previousValue) uniqueCount++;
    previousValue = value;
    values[order[index]] = uniqueCount - 1;
  }
  if (uniqueCount > MAX_RANK_COUNT) {
    for (let index = 0; index < values.length; index++)
      values[index] = Math.floor((values[index] * MAX_RANK_COUNT) / uniqueCount);
  }
  return uniqueCount;
}

/** An LSD radix sort on the bytes of each value, several times faster than a comparison sort. */
class RadixSorter {
  private readonly keys: Int32Array;
  private readonly buffers: Int32Array[];
  private readonly starts = new Int32Array(4 * 256);

  constructor(length: number) {
    this.keys = new Int32Array(length);
    this.buffers = [new Int32Array(length), new Int32Array(length)];
  }

  /**
   * Returns the indices that sort `values` in ascending order. They are valid until the next call.
   */
  argsort(values: Float32Array): Int32Array {
    const { keys, starts } = this;
    let [sourceOrder, targetOrder] = this.buffers;
    const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
    starts.fill(0);
    for (let index = 0; index < keys.length; index++) {
      // Flipping the sign, and all bits of a negative value, makes floats sort as unsigned.
      const key = bits[index] ^ ((bits[index] >> 31) | (1 << 31));
      keys[index] = key;
      sourceOrder[index] = index;
      for (let byte = 0; byte < 4; byte++) starts[256 * byte + ((key >>> (8 * byte)) & 255)]++;
    }
    for (let byte = 0; byte < 4; byte++) {
      const base = 256 * byte;
      for (let digit = 0, total = 0; digit < 256; digit++) {
        const count = starts[base + digit];
        starts[base + digit] = total;
        total += count;
      }
      for (let index = 0; index < keys.length; index++) {
        targetOrder[starts[base + ((keys[sourceOrder[index]] >>> (8 * byte)) & 255)]++] =
          sourceOrder[index];
      }
      [sourceOrder, targetOrder] = [targetOrder, sourceOrder];
    }
    return sourceOrder;
  }
}
