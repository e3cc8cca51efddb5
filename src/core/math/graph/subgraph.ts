import { getElementType, GraphBuilder, type Tensor, type TensorData, type Value } from './graph';
import { toElementType, type TensorBackend } from './tensor-backend';
import {
  splitIntoRowBlocks,
  getValueType,
  type Matrix,
  type MatrixValues,
  type ValueType,
} from '../matrix/matrix';
import { toBlockTensor } from '../linalg/products';

/** A graph value of shape [rowCount, columnCount], where the row count is dynamic. */
export interface RowTensor {
  value: Value;
  columnCount: number;
  type: ValueType;
}

/** Adds graph nodes that transform each row independently of the other rows. */
export type Subgraph = (builder: SubgraphBuilder, rows: RowTensor) => RowTensor;

/** Declares weights as graph inputs, so that one compiled graph serves every fitted model. */
export class SubgraphBuilder extends GraphBuilder {
  readonly weights: Record<Value, Tensor> = {};

  weight(data: TensorData, shape: readonly number[] = [data.length]): Value {
    const name = `weight${Object.keys(this.weights).length}`;
    this.weights[name] = { data, shape };
    return this.input(name, getElementType(data));
  }

  /** Converts rows to float32, scaling bytes by 1 / 255. */
  toFloat32({ value, type }: RowTensor): Value {
    return type === 'floats' ? value : this.op('DequantizeLinear', [value, this.scalar(1 / 255)]);
  }

  toFloat64(value: Value): Value {
    return this.op('Cast', [value], { to: { type: 'float64' } });
  }

  subtractCenter(rows: RowTensor, center: Float32Array): Value {
    return this.op('Sub', [this.toFloat32(rows), this.weight(center)]);
  }
}

export function createFloatRows(value: Value, columnCount: number): RowTensor {
  return { value, columnCount, type: 'floats' };
}

const VALUES_PER_BATCH = 2 ** 21;

/**
 * Applies `subgraph` to every row, in batches that keep the intermediate tensors small.
 * @param intermediateColumnCount Width of the widest intermediate tensor, if it is wider than both
 *   the input and the output.
 * @returns Matrix of shape [matrix.rowCount, output column count].
 */
export async function mapRows(
  matrix: Matrix,
  subgraph: Subgraph,
  backend: TensorBackend,
  intermediateColumnCount: number = 0,
): Promise<Matrix> {
  const builder = new SubgraphBuilder();
  const type = getValueType(matrix);
  const value = builder.input('rows', toElementType(type));
  const result = subgraph(builder, { value, columnCount: matrix.columnCount, type });
  builder.output('result', toElementType(result.type), result.value);

  const maxColumnCount = Math.max(matrix.columnCount, result.columnCount, intermediateColumnCount);
  // Every call repacks the weights, so larger weights need larger batches.
  const weightCount = Object.values(builder.weights).reduce(
    (sum, { data }) => sum + data.length,
    0,
  );
  const maxRowCount = Math.ceil(Math.max(VALUES_PER_BATCH, 2 * weightCount) / maxColumnCount);
  const blocks: MatrixValues[] = [];
  for (const block of splitIntoRowBlocks(matrix, maxRowCount)) {
    const feeds = { ...builder.weights, rows: toBlockTensor(block) };
    blocks.push((await backend.run(builder.graph, feeds)).result.data as MatrixValues);
  }
  return { rowCount: matrix.rowCount, columnCount: result.columnCount, blocks };
}
