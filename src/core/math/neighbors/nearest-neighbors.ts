import { range } from '../matrix/indices';
import {
  createMatrix,
  splitIntoRowBlocks,
  getRow,
  sliceRows,
  takeRows,
  getValueScale,
  getValueType,
  type Matrix,
} from '../matrix/matrix';
import { computeColumnMoments } from '../stats/moments';
import { sortByValue } from '../matrix/sort';
import type { MathContext } from '../context';
import { createNorm } from './norms';
import { task as scan } from './scan.task';
import { MAX_BRUTE_FORCE_QUERY_COUNT, searchWithLowerBounds } from './lower-bound-search';
import type { NeighborSearch } from './search';

/**
 * Row-major arrays of shape [queryCount, k], by ascending distance. Ties go to the lower row index.
 */
export interface Neighbors {
  /** The requested k, limited to the training row count. */
  k: number;
  rows: Int32Array;
  distances: Float64Array;
}

/** Up to this many subtractions, one thread finishes before a faster method could be set up. */
const MAX_SINGLE_THREAD_OPS = 2 ** 21;
const MAX_QUERIES_PER_TASK = 64;

/**
 * Finds the exact `k` nearest rows of `train` for each query. A query that is also in `train` is
 * its own neighbor.
 * @param p Minkowski order from 1 to Infinity, or 0 for the Hamming distance.
 */
export async function findNearestNeighbors(
  train: Matrix,
  queries: Matrix,
  k: number,
  p: number,
  context: MathContext,
): Promise<Neighbors> {
  if (queries.rowCount > 0 && getValueType(train) !== getValueType(queries)) {
    return findNearestNeighbors(toFloatMatrix(train), toFloatMatrix(queries), k, p, context);
  }
  k = Math.min(k, train.rowCount);
  const rows = new Int32Array(queries.rowCount * k);
  const reducedDistances = new Float64Array(queries.rowCount * k);
  let completedCount = 0;
  const search: NeighborSearch = {
    train,
    queries,
    k,
    onQueryResult(queryIndex, result) {
      rows.set(result.rows, queryIndex * k);
      reducedDistances.set(result.costs, queryIndex * k);
      context.reportProgress({
        step: 'Finding neighbors',
        fraction: ++completedCount / queries.rowCount,
      });
    },
  };
  let pendingQueries = range(queries.rowCount);
  if (p === 2 && !isSmallSearch(train, pendingQueries))
    pendingQueries = await searchWithLowerBounds(search, pendingQueries, context.backend);
  await searchBruteForce(search, pendingQueries, p, context);

  const { toDistance } = createNorm(p);
  const scale = getValueScale(train);
  return {
    k,
    rows,
    distances: reducedDistances.map((reducedDistance) => toDistance(reducedDistance, scale)),
  };
}

function isSmallSearch(train: Matrix, pendingQueries: Int32Array): boolean {
  return (
    pendingQueries.length <= MAX_BRUTE_FORCE_QUERY_COUNT ||
    pendingQueries.length * train.rowCount * train.columnCount <= MAX_SINGLE_THREAD_OPS
  );
}

/** Compares each pending query with every training row. */
async function searchBruteForce(
  { train, queries, k, onQueryResult }: NeighborSearch,
  pendingQueries: Int32Array,
  p: number,
  { workers, backend }: MathContext,
): Promise<void> {
  let rows = train;
  let queryRows = takeRows(queries, pendingQueries);
  let batchSize = pendingQueries.length;
  if (!isSmallSearch(train, pendingQueries)) {
    // With the highest-variance columns first, most rows exceed the limit after a few columns.
    const { variances } = await computeColumnMoments(train, backend);
    const order = sortByValue(range(train.columnCount), (column) => -variances[column]);
    rows = permuteColumnsShared(rows, order);
    queryRows = permuteColumnsShared(queryRows, order);
    batchSize = Math.min(
      MAX_QUERIES_PER_TASK,
      Math.ceil(pendingQueries.length / workers.threadCount / 4),
    );
  }
  const inputs = [];
  for (let start = 0; start < pendingQueries.length; start += batchSize) {
    const end = Math.min(pendingQueries.length, start + batchSize);
    inputs.push({ train: rows, queries: sliceRows(queryRows, start, end), k, p });
  }
  await workers.map(scan, inputs, (results, index) => {
    results.forEach((result, offset) =>
      onQueryResult(pendingQueries[index * batchSize + offset], result),
    );
  });
}

/** Copies `matrix` to shared memory, with its columns permuted by `order`. */
function permuteColumnsShared(matrix: Matrix, order: Int32Array): Matrix {
  const copy = createMatrix(matrix.rowCount, matrix.columnCount, getValueType(matrix), 'shared');
  for (const { start, values } of splitIntoRowBlocks(copy, 1)) {
    const source = getRow(matrix, start);
    for (let column = 0; column < order.length; column++) values[column] = source[order[column]];
  }
  return copy;
}

function toFloatMatrix(matrix: Matrix): Matrix {
  const scale = getValueScale(matrix);
  const blocks = splitIntoRowBlocks(matrix, Math.ceil(2 ** 24 / matrix.columnCount)).map(
    ({ values }) =>
      values instanceof Float32Array
        ? values
        : new Float32Array(values).map((byte) => byte * scale),
  );
  return { ...matrix, blocks };
}
