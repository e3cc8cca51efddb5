import { LRUCache } from 'lru-cache';
import { filterIndices } from '../math/matrix/indices';
import {
  createMatrix,
  splitIntoRowBlocks,
  type Matrix,
  type MatrixValues,
} from '../math/matrix/matrix';

/** Computed features, keyed by a digest of all their inputs. */
export type FeatureCache = LRUCache<string, object>;

/** Memory overhead of one row's typed array view. */
const ROW_OVERHEAD_BYTES = 150;
/** Above this row count, garbage collection costs more time than the cache saves. */
const MAX_CACHED_ROWS = 150_000;
/** Bounds the fitted steps, whose bytes are not counted. */
const MAX_ENTRIES = 64;

export function createFeatureCache(maxBytes: number = 512 * 2 ** 20): FeatureCache {
  return new LRUCache({ max: MAX_ENTRIES, maxSize: maxBytes, maxEntrySize: maxBytes / 2 });
}

export async function computeDigest(parts: unknown[], keys: Int32Array): Promise<string> {
  const bytes = await new Blob([JSON.stringify(parts), keys.slice()]).arrayBuffer();
  return new Uint32Array(await crypto.subtle.digest('SHA-256', bytes)).join('-');
}

export async function getOrCompute<Value extends { matrix: Matrix }>(
  digest: string,
  cache: FeatureCache,
  compute: () => Promise<Value>,
): Promise<Value> {
  const cachedEntry = cache.get(digest) as Value | undefined;
  if (cachedEntry) return cachedEntry;
  const value = await compute();
  cache.set(digest, value, { size: Math.max(1, getByteLength(value.matrix)) });
  return value;
}

/**
 * Caches features per item, so that all folds and subsets share them.
 *
 * @param parts The cache key. It must include all of the step's fitted state.
 */
export async function getOrComputeRows(
  parts: unknown[],
  keys: Int32Array,
  cache: FeatureCache,
  compute: (missingKeys: Int32Array) => Promise<Matrix>,
): Promise<Matrix> {
  const cacheKey = JSON.stringify(parts);
  const cachedEntry = (cache.get(cacheKey) ?? new Map()) as Map<number, MatrixValues>;
  const missingKeys = filterIndices(keys, (key) => !cachedEntry.has(key));
  if (missingKeys.length === 0) return gatherRows(keys, cachedEntry);

  const computedMatrix = await compute(missingKeys);
  const rowCount = cachedEntry.size + missingKeys.length;
  const size =
    rowCount * (getByteLength(computedMatrix) / computedMatrix.rowCount + ROW_OVERHEAD_BYTES);
  const fitsInCache = size <= cache.maxEntrySize && rowCount <= MAX_CACHED_ROWS;
  const isFullMiss = missingKeys.length === keys.length;
  if (!fitsInCache && isFullMiss) return computedMatrix;

  // Rows that will be kept are added in place: a copy for each chunk would take quadratic time.
  const rows = fitsInCache ? cachedEntry : new Map(cachedEntry);
  const { columnCount } = computedMatrix;
  for (const block of splitIntoRowBlocks(computedMatrix)) {
    for (let row = 0; row < block.rowCount; row++) {
      rows.set(
        missingKeys[block.start + row],
        block.values.subarray(row * columnCount, (row + 1) * columnCount),
      );
    }
  }
  if (fitsInCache) {
    // `LRUCache.set` does not update the size of a value that is already cached.
    cache.delete(cacheKey);
    cache.set(cacheKey, rows, { size });
  }
  return isFullMiss ? computedMatrix : gatherRows(keys, rows);
}

function gatherRows(keys: Int32Array, rows: Map<number, MatrixValues>): Matrix {
  const firstRow = rows.get(keys[0]) as MatrixValues;
  const matrix = createMatrix(
    keys.length,
    firstRow.length,
    firstRow instanceof Uint8Array ? 'bytes' : 'floats',
  );
  for (const block of splitIntoRowBlocks(matrix)) {
    for (let row = 0; row < block.rowCount; row++) {
      block.values.set(rows.get(keys[block.start + row]) as MatrixValues, row * firstRow.length);
    }
  }
  return matrix;
}

export function getByteLength({ blocks }: Matrix): number {
  return blocks.reduce((sum, block) => sum + block.byteLength, 0);
}
