import { GraphBuilder, type Graph } from '../graph/graph';
import type { TensorBackend } from '../graph/tensor-backend';
import { splitIntoRowBlocks, type Matrix } from '../matrix/matrix';
import { accumulateInto, toBlockTensor } from './products';
import { LowerTiles, mirrorLowerTriangle } from '../matrix/tiles';

export interface Scatter {
  /** Shape [columnCount]. */
  means: Float64Array;
  /** (X − means)ᵀ(X − means), row-major, of shape [columnCount, columnCount]. */
  scatter: Float64Array;
}

/** Well below 33,025, the row count at which a sum of byte products can overflow int32. */
const ROWS_PER_BLOCK = 6144;
const MIN_PANEL_WIDTH = 112;

/**
 * Computes the column means and scatter matrix of a byte matrix. Integer products are exact, and
 * twice as fast as float products.
 */
export async function computeByteScatter(matrix: Matrix, backend: TensorBackend): Promise<Scatter> {
  const { rowCount, columnCount } = matrix;
  const tiles = new LowerTiles(columnCount, MIN_PANEL_WIDTH);
  const graph = buildTileGraph(tiles);
  const scatter = new Float64Array(columnCount * columnCount);
  const sums = new Float64Array(columnCount);
  for (const block of splitIntoRowBlocks(matrix, ROWS_PER_BLOCK)) {
    const ones = { data: new Uint8Array(block.rowCount).fill(1), shape: [1, block.rowCount] };
    const outputs = await backend.run(graph, { rows: toBlockTensor(block), ones });
    tiles.accumulateOutputs(scatter, outputs);
    accumulateInto(sums, outputs.sums.data as Int32Array);
  }
  for (let row = 0; row < columnCount; row++) {
    centerRow(
      scatter.subarray(row * columnCount, row * columnCount + row + 1),
      sums,
      sums[row],
      rowCount,
    );
  }
  mirrorLowerTriangle(scatter, columnCount);
  return { means: sums.map((sum) => sum / rowCount / 255), scatter };
}

/** Centers one row of XᵀX in place: Σ(x − x̄)(y − ȳ) = Σxy − Σx·Σy / rowCount. */
function centerRow(
  products: Float64Array,
  sums: Float64Array,
  rowSum: number,
  rowCount: number,
): void {
  for (let column = 0; column < products.length; column++) {
    products[column] = (products[column] - (rowSum * sums[column]) / rowCount) / 255 ** 2;
  }
}

function buildTileGraph(tiles: LowerTiles): Graph {
  const builder = new GraphBuilder();
  const rows = builder.input('rows', 'uint8');
  const panels = tiles.splitPanels(builder, rows);
  const transposedPanels = panels.map((panel) =>
    builder.op('Transpose', [panel], { perm: [1, 0] }),
  );
  tiles.declareOutputs(builder, 'int32', (top, left) =>
    builder.op('MatMulInteger', [transposedPanels[top], panels[left]]),
  );
  builder.output(
    'sums',
    'int32',
    builder.op('MatMulInteger', [builder.input('ones', 'uint8'), rows]),
  );
  return builder.graph;
}
