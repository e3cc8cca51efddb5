import { GraphBuilder, type Graph } from '../graph/graph';
import { range } from '../matrix/indices';
import type { TensorBackend } from '../graph/tensor-backend';
import {
  splitIntoRowBlocks,
  takeRows,
  getValueType,
  type Matrix,
  type RowBlock,
} from '../matrix/matrix';
import { toBlockTensor } from '../linalg/products';
import type { NeighborSearch } from './search';
import { TopKCandidates } from './top-k-candidates';

/** Up to this column count, twice the dot product of two byte rows is less than 2³¹. */
const MAX_COLUMN_COUNT = 2 ** 14;
const VALUES_PER_TILE = 2 ** 24;
const MAX_ROWS_PER_TILE = 2 ** 14;
const PRODUCTS_PER_BATCH = 2 ** 20;

export function isExactInIntegers(train: Matrix): boolean {
  return getValueType(train) === 'bytes' && train.columnCount <= MAX_COLUMN_COUNT;
}

/**
 * Runs a Euclidean search on byte matrices. Integer products are exact, so results need no
 * verification.
 * @param pendingQueries Row indices into `queries`.
 */
export async function searchBytes(
  { train, queries, k, onQueryResult }: NeighborSearch,
  pendingQueries: Int32Array,
  backend: TensorBackend,
): Promise<void> {
  const queryRows = takeRows(queries, pendingQueries);
  const querySquaredNorms = splitIntoRowBlocks(queryRows).flatMap((block) => [
    ...computeSquaredNorms(block),
  ]);
  const candidateLists = Array.from(pendingQueries, () => new TopKCandidates(k));
  const rowsPerTile = Math.min(
    train.rowCount,
    MAX_ROWS_PER_TILE,
    Math.floor(VALUES_PER_TILE / train.columnCount),
  );
  const tiles = splitIntoRowBlocks(train, rowsPerTile);
  const [transposeGraph, rankingGraph] = [buildTransposeGraph(), buildRankingGraph()];
  for (const tile of tiles) {
    const candidateCount = Math.min(k, tile.rowCount);
    const inputs = {
      ...(await backend.run(transposeGraph, { rows: toBlockTensor(tile) })),
      lengths: { data: computeSquaredNorms(tile), shape: [tile.rowCount] },
      count: { data: BigInt64Array.of(BigInt(candidateCount)), shape: [1] },
    };
    for (const batch of splitIntoRowBlocks(
      queryRows,
      Math.ceil(PRODUCTS_PER_BATCH / rowsPerTile),
    )) {
      const outputs = await backend.run(rankingGraph, { ...inputs, queries: toBlockTensor(batch) });
      const [positions, similarities] = [
        outputs.positions.data,
        outputs.closeness.data,
      ] as Int32Array[];
      for (
        let queryIndex = batch.start, index = 0;
        queryIndex < batch.start + batch.rowCount;
        queryIndex++
      ) {
        for (const end = index + candidateCount; index < end; index++) {
          candidateLists[queryIndex].insertCandidate(
            tile.start + positions[index],
            querySquaredNorms[queryIndex] - similarities[index],
          );
        }
        if (tile === tiles.at(-1))
          onQueryResult(pendingQueries[queryIndex], candidateLists[queryIndex]);
      }
    }
  }
}

function buildTransposeGraph(): Graph {
  const builder = new GraphBuilder();
  const rows = builder.input('rows', 'uint8');
  builder.output('transposed', 'uint8', builder.op('Transpose', [rows], { perm: [1, 0] }));
  return builder.graph;
}

/** Ranks rows by ‖q − x‖² = ‖q‖² − (2·q·x − ‖x‖²). TopK breaks ties by the lower index. */
function buildRankingGraph(): Graph {
  const builder = new GraphBuilder();
  const queries = builder.input('queries', 'uint8');
  const products = builder.op('MatMulInteger', [queries, builder.input('transposed', 'uint8')]);
  const similarities = builder.op('Sub', [
    builder.op('Add', [products, products]),
    builder.input('lengths', 'int32'),
  ]);
  const [topSimilarities, positions] = builder.multiOp(
    'TopK',
    [similarities, builder.input('count', 'int64')],
    2,
    {},
  );
  builder.output('closeness', 'int32', topSimilarities);
  builder.output('positions', 'int32', builder.op('Cast', [positions], { to: { type: 'int32' } }));
  return builder.graph;
}

function computeSquaredNorms({ rowCount, values }: RowBlock): Int32Array {
  const columnCount = values.length / rowCount;
  return range(rowCount).map((row) =>
    sumSquares(values as Uint8Array, row * columnCount, (row + 1) * columnCount),
  );
}

function sumSquares(bytes: Uint8Array, start: number, end: number): number {
  let sum = 0;
  for (let index = start; index < end; index++) sum += bytes[index] * bytes[index];
  return sum;
}
