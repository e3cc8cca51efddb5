import { GraphBuilder, type Graph } from '../graph/graph';
import type { TensorBackend } from '../graph/tensor-backend';
import { getRow, sliceRows, takeRows, type Matrix } from '../matrix/matrix';
import { isExactInIntegers, searchBytes } from './byte-search';
import { createNorm } from './norms';
import type { NeighborSearch } from './search';
import { TopKCandidates } from './top-k-candidates';
import {
  createFullSpace,
  fitReducedSpace,
  sketchRows,
  getSketchWidth,
  type Sketches,
  type SketchSpace,
} from './sketch';

/** The sketches of consecutive training rows, beginning at row `start`. */
interface Tile extends Sketches {
  start: number;
}

interface LowerBoundIndex {
  space: SketchSpace;
  tiles: Tile[];
  /** Bound on the rounding error of a float32 dot product, relative to the squared norms. */
  roundingTolerance: number;
}

/** Up to this query count, brute force is faster than building the index. */
export const MAX_BRUTE_FORCE_QUERY_COUNT = 8;
const MAX_ROWS_PER_TILE = 2 ** 16;
const MAX_VALUES_PER_TILE = 2 ** 26;
const QUERIES_PER_BATCH = 384;
const REDUCED_DIMENSION_COUNT = 190;
/** Outside this range of squared norms, float32 products can overflow or underflow. */
const MAX_SQUARED_NORM = 1e37;
const MIN_SQUARED_NORM = 1e-30;

/**
 * Runs a Euclidean search using lower bounds from matrix products. The rows with the lowest bounds
 * are measured exactly, and a query is complete once its k-th distance is below the bound of every
 * unvisited row.
 * @param pendingQueries Row indices into `search.queries`.
 * @returns The queries that remain unresolved and need a brute-force search.
 */
export async function searchWithLowerBounds(
  search: NeighborSearch,
  pendingQueries: Int32Array,
  backend: TensorBackend,
): Promise<Int32Array> {
  const { train, k } = search;
  if (
    train.columnCount >= 2 * REDUCED_DIMENSION_COUNT &&
    Math.min(train.rowCount / 8, pendingQueries.length) >= 1000
  ) {
    const space = await fitReducedSpace(train, REDUCED_DIMENSION_COUNT, backend);
    // For bytes, the exact integer search is faster than measuring this many candidates.
    const extraCandidateCounts = isExactInIntegers(train) ? [] : [1024 + 96 * k];
    pendingQueries = await searchInSpace(
      search,
      pendingQueries,
      space,
      [96 + 12 * k, ...extraCandidateCounts],
      backend,
    );
  }
  if (pendingQueries.length <= MAX_BRUTE_FORCE_QUERY_COUNT) return pendingQueries;
  if (isExactInIntegers(train)) {
    await searchBytes(search, pendingQueries, backend);
    return new Int32Array();
  }
  return searchInSpace(
    search,
    pendingQueries,
    createFullSpace(train),
    [k + 4, 256 + 8 * k],
    backend,
  );
}

/**
 * Tries each of `candidateCounts` in order on the pending queries, and returns those left
 * unresolved.
 */
async function searchInSpace(
  search: NeighborSearch,
  pendingQueries: Int32Array,
  space: SketchSpace,
  candidateCounts: number[],
  backend: TensorBackend,
): Promise<Int32Array> {
  const boundIndex = await createLowerBoundIndex(search.train, space, backend);
  if (!boundIndex.tiles.every(fitsFloat32)) return pendingQueries;
  for (const candidateCount of candidateCounts) {
    const unresolvedQueries: number[] = [];
    for (let start = 0; start < pendingQueries.length; start += QUERIES_PER_BATCH) {
      const batch = pendingQueries.subarray(start, start + QUERIES_PER_BATCH);
      unresolvedQueries.push(
        ...(await searchBatch(search, batch, boundIndex, candidateCount, backend)),
      );
      // Data without dominant directions gives loose bounds, so the full space is faster.
      if (space.basis && unresolvedQueries.length > (start + QUERIES_PER_BATCH) * 0.6) {
        return Int32Array.from([
          ...unresolvedQueries,
          ...pendingQueries.subarray(start + QUERIES_PER_BATCH),
        ]);
      }
    }
    pendingQueries = Int32Array.from(unresolvedQueries);
  }
  return pendingQueries;
}

function fitsFloat32({ squaredLengths: squaredNorms }: Sketches): boolean {
  return squaredNorms.every((squaredNorm) => squaredNorm < MAX_SQUARED_NORM);
}

async function createLowerBoundIndex(
  train: Matrix,
  space: SketchSpace,
  backend: TensorBackend,
): Promise<LowerBoundIndex> {
  const width = getSketchWidth(space);
  // A sum of n products has an error of at most n·2⁻²⁴ times the sum of their magnitudes, in any
  // order (Higham, Accuracy and Stability of Numerical Algorithms, 3.1). The 16 extra terms cover
  // centering and sketching.
  const roundingTolerance = (width + 16) * 2 ** -23;
  const rowsPerTile = Math.min(MAX_ROWS_PER_TILE, Math.ceil(MAX_VALUES_PER_TILE / width));
  const tiles: Tile[] = [];
  for (let start = 0; start < train.rowCount; start += rowsPerTile) {
    const rows = sliceRows(train, start, Math.min(train.rowCount, start + rowsPerTile));
    const sketches = await sketchRows(rows, space, backend);
    setLastColumn(sketches, (squaredNorm) => (-(1 - roundingTolerance) * squaredNorm) / 2);
    tiles.push({ start, ...sketches });
  }
  return { space, tiles, roundingTolerance };
}

function setLastColumn(sketches: Sketches, getValue: (squaredNorm: number) => number): void {
  const { data, shape } = sketches.table;
  sketches.squaredLengths.forEach(
    (squaredNorm, row) => (data[(row + 1) * shape[1] - 1] = getValue(squaredNorm)),
  );
}

async function searchBatch(
  { train, queries, k, onQueryResult }: NeighborSearch,
  batch: Int32Array,
  { space, tiles, roundingTolerance }: LowerBoundIndex,
  candidateCount: number,
  backend: TensorBackend,
): Promise<Int32Array> {
  const { reducedDistance } = createNorm(2);
  const queryRows = takeRows(queries, batch);
  const sketches = await sketchRows(queryRows, space, backend);
  if (!fitsFloat32(sketches)) return batch;
  setLastColumn(sketches, () => 1);
  const candidateLists = Array.from(batch, () => new TopKCandidates(k));
  const minUnvisitedBounds = new Float64Array(batch.length).fill(Infinity);

  for (const tile of tiles) {
    const tileCandidateCount = Math.min(candidateCount, tile.squaredLengths.length);
    const outputs = await backend.run(buildSimilarityGraph(), {
      queries: sketches.table,
      rows: tile.table,
      count: { data: BigInt64Array.of(BigInt(tileCandidateCount)), shape: [1] },
    });
    const similarities = outputs.closeness.data as Float32Array;
    const positions = outputs.positions.data as Int32Array;
    candidateLists.forEach((candidates, index) => {
      const query = getRow(queryRows, index);
      // ‖q − x‖² = ‖q‖² − 2(q·x − ‖x‖²/2), and `closeness` is an upper bound on the bracketed term.
      const querySquaredNorm =
        (1 - roundingTolerance) * sketches.squaredLengths[index] - MIN_SQUARED_NORM;
      let bound = 0;
      for (
        let offset = index * tileCandidateCount;
        offset < (index + 1) * tileCandidateCount;
        offset++
      ) {
        bound = querySquaredNorm - 2 * similarities[offset];
        if (bound > candidates.limit) break;
        const row = tile.start + positions[offset];
        candidates.insertCandidate(
          row,
          reducedDistance(query, getRow(train, row), 0, candidates.limit),
        );
      }
      const hasUnvisitedRows = tileCandidateCount < tile.squaredLengths.length;
      if (hasUnvisitedRows) minUnvisitedBounds[index] = Math.min(minUnvisitedBounds[index], bound);
    });
  }
  return batch.filter((query, index) => {
    const isResolved = minUnvisitedBounds[index] > candidateLists[index].limit;
    if (isResolved) onQueryResult(query, candidateLists[index]);
    return !isResolved;
  });
}

function buildSimilarityGraph(): Graph {
  const builder = new GraphBuilder();
  const operands = [builder.input('queries', 'float32'), builder.input('rows', 'float32')];
  const products = builder.op('Gemm', operands, { transB: 1 });
  const [similarities, positions] = builder.multiOp(
    'TopK',
    [products, builder.input('count', 'int64')],
    2,
    {},
  );
  builder.output('closeness', 'float32', similarities);
  builder.output('positions', 'int32', builder.op('Cast', [positions], { to: { type: 'int32' } }));
  return builder.graph;
}
