import { GraphBuilder } from '../../math/graph/graph';
import type { TensorBackend } from '../../math/graph/tensor-backend';
import { splitIntoRowBlocks, type Matrix } from '../../math/matrix/matrix';
import {
  accumulateInto,
  toBlockTensor,
  declareCenteredRows,
  createCenterInput,
  toTensor,
} from '../../math/linalg/products';

/** The curvature statistics of one output, relative to the shared Hessian. */
export interface OutputCurvature {
  curvature: number;
  /**
   * The curvature-weighted mean of the centered rows, [columnCount]. It decouples the intercept.
   */
  shift: Float64Array;
  /** √(shared Hessian diagonal / this output's diagonal), [columnCount]. */
  scales: Float64Array;
}

export interface SharedHessian {
  outputCurvature: OutputCurvature;
  /** The center plus `outputCurvature.shift`, [columnCount]. */
  mean: Float32Array;
  /** The diagonal without the penalty, [columnCount]. */
  diagonal: Float64Array;
  /** The penalty and damping added to the diagonal, [columnCount]. */
  regularization: Float64Array;
}

/** The weight, in rows, with which each output's estimate is shrunk toward the shared Hessian. */
const PRIOR_ROW_COUNT = 10;

/**
 * Estimates each output's curvature statistics.
 *
 * @param curvatures Row-major, [sample.rowCount, outputCount].
 */
export async function computeOutputCurvatures(
  sample: Matrix,
  curvatures: Float32Array,
  sharedHessian: SharedHessian,
  backend: TensorBackend,
): Promise<OutputCurvature[]> {
  const { columnCount } = sample;
  const outputCount = curvatures.length / sample.rowCount;
  const { sums, squares } = await computeWeightedSums(
    sample,
    curvatures,
    sharedHessian.mean,
    backend,
  );
  const totals = new Float64Array(outputCount);
  for (let row = 0; row < sample.rowCount; row++) {
    accumulateInto(totals, curvatures.subarray(row * outputCount, (row + 1) * outputCount));
  }
  const priorWeight = PRIOR_ROW_COUNT / Math.max(100, sample.rowCount);
  return Array.from(totals, (total, output) => {
    const curvature = total + priorWeight * sharedHessian.outputCurvature.curvature;
    const shift = new Float64Array(columnCount);
    const scales = new Float64Array(columnCount);
    for (let column = 0, index = output * columnCount; column < columnCount; column++, index++) {
      if (sharedHessian.outputCurvature.scales[column] === 0) continue;
      const offset = sums[index] / curvature;
      const diagonal =
        Math.max(0, squares[index] - offset * sums[index]) +
        priorWeight * sharedHessian.diagonal[column];
      const regularization = sharedHessian.regularization[column];
      shift[column] = sharedHessian.outputCurvature.shift[column] + offset;
      scales[column] = Math.sqrt(
        (sharedHessian.diagonal[column] + regularization) / (diagonal + regularization),
      );
    }
    return { curvature, shift, scales };
  });
}

/**
 * Computes Σ weight·(x − center) and Σ weight·(x − center)², both [outputCount, columnCount].
 *
 * @param weights Row-major, [rowCount, outputCount].
 */
async function computeWeightedSums(
  matrix: Matrix,
  weights: Float32Array,
  center: Float32Array,
  backend: TensorBackend,
): Promise<{ sums: Float64Array; squares: Float64Array }> {
  const builder = new GraphBuilder();
  const rows = declareCenteredRows(builder, matrix, center);
  const weightInput = builder.input('weights', 'float32');
  const squaredRows = builder.op('Mul', [rows, rows]);
  builder.output('sums', 'float32', builder.op('Gemm', [weightInput, rows], { transA: 1 }));
  builder.output(
    'squares',
    'float32',
    builder.op('Gemm', [weightInput, squaredRows], { transA: 1 }),
  );
  const outputCount = weights.length / matrix.rowCount;
  const sums = new Float64Array(outputCount * matrix.columnCount);
  const squares = sums.slice();
  for (const block of splitIntoRowBlocks(matrix, 1024)) {
    const blockWeights = weights.subarray(
      block.start * outputCount,
      (block.start + block.rowCount) * outputCount,
    );
    const inputs = { rows: toBlockTensor(block), weights: toTensor(blockWeights, outputCount) };
    const outputs = await backend.run(builder.graph, { ...inputs, ...createCenterInput(center) });
    accumulateInto(sums, outputs.sums.data as Float32Array);
    accumulateInto(squares, outputs.squares.data as Float32Array);
  }
  return { sums, squares };
}
