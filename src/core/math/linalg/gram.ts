import { GraphBuilder, type Graph } from '../graph/graph';
import { declareRowsInput, type TensorBackend } from '../graph/tensor-backend';
import {
  MAX_BYTE_PRODUCT_TERMS,
  splitIntoRowBlocks,
  getValueType,
  type Matrix,
  type RowBlock,
} from '../matrix/matrix';
import { toBlockTensor, createCenterInput } from './products';

const ROWS_PER_TILE = 256;

/**
 * Computes the Gram matrix (X − center)(X − center)ᵀ.
 * @param center Shape [columnCount].
 * @returns Row-major array of shape [rowCount, rowCount].
 */
export function computeCenteredGram(
  matrix: Matrix,
  center: Float32Array,
  backend: TensorBackend,
): Promise<Float64Array> {
  const builder = new GraphBuilder();
  const origin = builder.input('center', 'float32');
  const operands = ['left', 'right'].map((name) =>
    builder.op('Sub', [declareRowsInput(builder, name, getValueType(matrix)), origin]),
  );
  builder.output('tile', 'float32', builder.op('Gemm', operands, { transB: 1 }));
  return computeTiledGram(matrix, builder.graph, backend, center);
}

/**
 * Computes `computeCenteredGram` for the case where `mean` holds the column means of `matrix`.
 * Bytes can then be multiplied as integers, which is exact and twice as fast.
 */
export async function computeMeanCenteredGram(
  matrix: Matrix,
  mean: Float32Array,
  backend: TensorBackend,
): Promise<Float64Array> {
  if (getValueType(matrix) === 'floats' || matrix.columnCount > MAX_BYTE_PRODUCT_TERMS) {
    return computeCenteredGram(matrix, mean, backend);
  }
  const builder = new GraphBuilder();
  const [left, right] = ['left', 'right'].map((name) => builder.input(name, 'uint8'));
  builder.output(
    'tile',
    'int32',
    builder.op('MatMulInteger', [left, builder.op('Transpose', [right], { perm: [1, 0] })]),
  );
  const gram = await computeTiledGram(matrix, builder.graph, backend);

  // (x − m)·(y − m) = x·y − x·m − y·m + m·m, where x·m is the mean of x's row of the Gram matrix.
  const { rowCount } = matrix;
  const rowMeans = new Float64Array(rowCount);
  for (let row = 0, offset = 0; row < rowCount; row++) {
    for (let otherRow = 0; otherRow < rowCount; otherRow++) rowMeans[row] += gram[offset++];
    rowMeans[row] /= rowCount;
  }
  const grandMean = rowMeans.reduce((sum, value) => sum + value) / rowCount;
  for (let row = 0, offset = 0; row < rowCount; row++) {
    for (let otherRow = 0; otherRow < rowCount; otherRow++, offset++) {
      gram[offset] = (gram[offset] - (rowMeans[row] + rowMeans[otherRow]) + grandMean) / 255 ** 2;
    }
  }
  return gram;
}

async function computeTiledGram(
  matrix: Matrix,
  graph: Graph,
  backend: TensorBackend,
  center?: Float32Array,
): Promise<Float64Array> {
  const gram = new Float64Array(matrix.rowCount ** 2);
  const blocks = splitIntoRowBlocks(matrix, ROWS_PER_TILE);
  for (const [index, left] of blocks.entries()) {
    for (const right of blocks.slice(0, index + 1)) {
      const inputs = {
        left: toBlockTensor(left),
        right: toBlockTensor(right),
        ...createCenterInput(center),
      };
      const { tile } = await backend.run(graph, inputs);
      writeTile(gram, tile.data as Float32Array | Int32Array, left, right);
    }
  }
  return gram;
}

function writeTile(
  gram: Float64Array,
  tile: Float32Array | Int32Array,
  left: RowBlock,
  right: RowBlock,
): void {
  const size = Math.sqrt(gram.length);
  for (let row = left.start, offset = 0; row < left.start + left.rowCount; row++) {
    for (let otherRow = right.start; otherRow < right.start + right.rowCount; otherRow++) {
      gram[row * size + otherRow] = gram[otherRow * size + row] = tile[offset++];
    }
  }
}
