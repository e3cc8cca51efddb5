import { GraphBuilder, type Graph, type Tensor, type Value } from '../../math/graph/graph';
import type { Matrix } from '../../math/matrix/matrix';
import { declareCenteredRows } from '../../math/linalg/products';

/** exp(−50) is negligible, and clipping there avoids subnormal numbers, which are slow. */
const MIN_EXPONENT = -50;
export const MAX_CHUNK_COUNT = 16;

interface LossTerms {
  /** The total loss, [problemCount]. */
  losses: Value;
  /** The derivative of the loss with respect to each output, [outputCount, rowCount]. */
  residuals: Value;
  /** Each row's second derivatives, summed over the outputs. */
  curvatures: Value;
}

/**
 * Builds the graph for the log loss of a row block and its derivatives. The input `weights` is
 * [outputCount, columnCount], and `targets` is [classCount, problemCount], for one softmax problem
 * or any number of sigmoid problems.
 */
export function buildLogLossGraph(
  isSoftmax: boolean,
  features: Matrix,
  center?: Float32Array,
): Graph {
  const builder = new GraphBuilder();
  const rows = declareCenteredRows(builder, features, center);
  const operands = [builder.input('weights', 'float32'), builder.input('intercepts', 'float32')];
  const outputs = builder.op('Gemm', [rows, ...operands], { transB: 1 });
  const labels = builder.input('labels', 'int32');
  const targets = builder.op('Gather', [builder.input('targets', 'float32'), labels]);
  // With rows on the last axis, every operation reads long contiguous ranges.
  const [transposedOutputs, transposedTargets] = [outputs, targets].map((value) =>
    builder.op('Transpose', [value]),
  );
  const { losses, residuals, curvatures } = isSoftmax
    ? addSoftmaxTerms(builder, transposedOutputs, transposedTargets, labels)
    : addSigmoidTerms(builder, transposedOutputs, transposedTargets);
  builder.output('losses', 'float64', losses);
  builder.output(
    'byWeight',
    'float32',
    addChunkedProduct(builder, residuals, rows, features.columnCount),
  );
  builder.output('byIntercept', 'float32', addReduceSum(builder, residuals, 1));
  builder.output('curvatures', 'float32', curvatures);
  return builder.graph;
}

/**
 * Adds left·rows as a sum over equal chunks of rows. Each thread then reads the rows that it wrote,
 * whereas splitting by column would move them between CPU caches.
 */
function addChunkedProduct(
  builder: GraphBuilder,
  left: Value,
  rows: Value,
  columnCount: number,
): Value {
  const op = bindOperator(builder);
  const chunkCount = builder.input('runs', 'int64');
  const concatShape = (...sizes: Value[]): Value => builder.op('Concat', sizes, { axis: 0 });
  // In a Reshape, 0 copies a dimension and −1 infers it.
  const leftChunks = op(
    'Reshape',
    left,
    concatShape(builder.integers(0), chunkCount, builder.integers(-1)),
  );
  const rowChunks = op('Reshape', rows, concatShape(chunkCount, builder.integers(-1, columnCount)));
  const products = op(
    'MatMul',
    builder.op('Transpose', [leftChunks], { perm: [1, 0, 2] }),
    rowChunks,
  );
  return addReduceSum(builder, products, 0);
}

/**
 * Returns the largest power of two that divides `rowCount` and keeps the partial products small.
 */
export function createChunkCountInput(
  rowCount: number,
  outputCount: number,
): Record<string, Tensor> {
  let chunkCount = 1;
  while (
    chunkCount < MAX_CHUNK_COUNT &&
    rowCount % (2 * chunkCount) === 0 &&
    rowCount >= 32 * chunkCount * outputCount
  )
    chunkCount *= 2;
  return { runs: { data: BigInt64Array.of(BigInt(chunkCount)), shape: [1] } };
}

// loss = log Σ exp(zₖ) − z_label. The other classes are summed separately from the true class, so
// that the loss and gradient of a confident row are not rounded to 0.
function addSoftmaxTerms(
  builder: GraphBuilder,
  outputs: Value,
  weights: Value,
  labels: Value,
): LossTerms {
  const op = bindOperator(builder);
  const classAxis = builder.integers(0);
  const labelIndices = op('Unsqueeze', labels, classAxis);
  const shiftedOutputs = op('Sub', outputs, op('ReduceMax', outputs, classAxis));
  const exponentials = addClippedExp(builder, shiftedOutputs);
  const trueExp = op('GatherElements', exponentials, labelIndices);
  const otherExps = op('ScatterElements', exponentials, labelIndices, op('Sub', trueExp, trueExp));
  const otherSum = addReduceSum(builder, otherExps, 0);
  const total = op('Add', trueExp, otherSum);
  const totalMinusOne = op('Add', otherSum, op('Sub', trueExp, builder.scalar(1)));
  const losses = op(
    'Sub',
    addLog1p(builder, totalMinusOne),
    op('GatherElements', shiftedOutputs, labelIndices),
  );
  const normalizedWeights = op('Div', weights, total);
  // Σ pₖ(1 − pₖ) = (2·trueExp·otherSum + otherSum² − Σ otherExps²) / total²
  const crossTerms = op('Mul', otherSum, op('Add', trueExp, total));
  const curvatureNumerator = op(
    'Sub',
    crossTerms,
    addReduceSum(builder, op('Mul', otherExps, otherExps), 0),
  );
  return {
    losses: addFloat64Sums(builder, op('Mul', losses, weights)),
    residuals: op(
      'Mul',
      op('ScatterElements', exponentials, labelIndices, op('Neg', otherSum)),
      normalizedWeights,
    ),
    curvatures: op('Mul', op('Relu', curvatureNumerator), op('Div', normalizedWeights, total)),
  };
}

// With the margin m = ±z, loss = log(1 + exp(−|m|)) − min(m, 0), which cannot overflow.
function addSigmoidTerms(builder: GraphBuilder, outputs: Value, targets: Value): LossTerms {
  const op = bindOperator(builder);
  const weights = op('Abs', targets);
  const negatedTargets = op('Neg', targets);
  const negatedMargins = op('Mul', outputs, op('Sign', negatedTargets));
  const violations = op('Relu', negatedMargins);
  const exponentials = addClippedExp(builder, op('Neg', op('Abs', outputs)));
  const total = op('Add', exponentials, builder.scalar(1));
  const errorProbabilities = op(
    'Div',
    addClippedExp(builder, op('Sub', negatedMargins, violations)),
    total,
  );
  const losses = op('Add', addLog1p(builder, exponentials), violations);
  return {
    losses: addFloat64Sums(builder, op('Mul', losses, weights)),
    residuals: op('Mul', errorProbabilities, negatedTargets),
    curvatures: addReduceSum(
      builder,
      op('Div', op('Mul', exponentials, weights), op('Mul', total, total)),
      0,
    ),
  };
}

function bindOperator(builder: GraphBuilder): (name: string, ...inputs: Value[]) => Value {
  return (name, ...inputs) => builder.op(name, inputs);
}

function addClippedExp(builder: GraphBuilder, exponents: Value): Value {
  return builder.op('Exp', [builder.op('Clip', [exponents, builder.scalar(MIN_EXPONENT)])]);
}

/** log(1 + x) = log(u) + (x − (u − 1)) / u, where u is 1 + x as it was rounded. */
function addLog1p(builder: GraphBuilder, values: Value): Value {
  const op = bindOperator(builder);
  const one = builder.scalar(1);
  const roundedSum = op('Add', values, one);
  const roundingError = op('Sub', values, op('Sub', roundedSum, one));
  return op('Add', op('Log', roundedSum), op('Div', roundingError, roundedSum));
}

function addReduceSum(builder: GraphBuilder, values: Value, axis: number): Value {
  return builder.op('ReduceSum', [values, builder.integers(axis)]);
}

function addFloat64Sums(builder: GraphBuilder, values: Value): Value {
  return addReduceSum(builder, builder.op('Cast', [values], { to: { type: 'float64' } }), 1);
}
