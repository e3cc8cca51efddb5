import { filterIndices, gatherValues, range } from '../../math/matrix/indices';
import type { Random } from '../../math/random';

/**
 * Parallel arrays of weighted rows, sorted by class and shuffled within each class. A node is a
 * range of positions.
 */
export interface WeightedSample {
  rows: Int32Array;
  labels: Int32Array;
  weights: Float64Array;
}

/**
 * A subsample takes at least this fraction of each class, and at least `MIN_SUBSAMPLE_ROWS` divided
 * among the classes.
 */
const SUBSAMPLE_FRACTION = 1 / 8;
const MIN_SUBSAMPLE_ROWS = 64;
const MIN_ROWS_PER_CLASS = 8;

export function allocateSample(length: number): WeightedSample {
  return {
    rows: new Int32Array(length),
    labels: new Int32Array(length),
    weights: new Float64Array(length),
  };
}

export function copyRow(
  source: WeightedSample,
  sourceIndex: number,
  target: WeightedSample,
  targetIndex: number,
): void {
  target.rows[targetIndex] = source.rows[sourceIndex];
  target.labels[targetIndex] = source.labels[sourceIndex];
  target.weights[targetIndex] = source.weights[sourceIndex];
}

/**
 * Draws a bootstrap sample. Each drawn row appears once, weighted by its draw count and class
 * weight.
 */
export function drawBootstrapSample(
  labels: Int32Array,
  classWeights: number[],
  random: Random,
): WeightedSample {
  const drawCounts = new Int32Array(labels.length);
  for (let draw = 0; draw < drawCounts.length; draw++)
    drawCounts[random.nextInt(drawCounts.length)]++;
  const rows = filterIndices(range(drawCounts.length), (row) => drawCounts[row] > 0);
  const drawnLabels = gatherValues(labels, rows);
  for (let start = 0; start < rows.length;) {
    const end = findClassEnd(drawnLabels, start, rows.length);
    random.shuffle(rows.subarray(start, end));
    start = end;
  }
  const weights = new Float64Array(rows.length);
  for (let position = 0; position < rows.length; position++) {
    weights[position] = drawCounts[rows[position]] * classWeights[labels[rows[position]]];
  }
  return { rows, labels: drawnLabels, weights };
}

// These loops are separate functions because, after on-stack replacement in a long loop, V8
// repeatedly deoptimizes at the code that follows the loop.

function findClassEnd(labels: Int32Array, start: number, end: number): number {
  let position = start;
  while (position < end && labels[position] === labels[start]) position++;
  return position;
}

function sumWeights(weights: Float64Array, start: number, end: number): number {
  let sum = 0;
  for (let position = start; position < end; position++) sum += weights[position];
  return sum;
}

export function copyRows(
  source: WeightedSample,
  sourceIndex: number,
  target: WeightedSample,
  targetIndex: number,
  count: number,
): void {
  for (let offset = 0; offset < count; offset++)
    copyRow(source, sourceIndex + offset, target, targetIndex + offset);
}

/**
 * The classes present in a node. The nth has the label `labels[n]` and the positions [starts[n],
 * starts[n + 1]).
 */
export class NodeClassCounts {
  presentClassCount = 0;
  /** The sum of the class weights, and of their squares. */
  totalWeight = 0;
  sumOfSquares = 0;
  readonly labels: Int32Array;
  readonly starts: Int32Array;
  /** Indexed by label, [classCount]. Entries of absent classes are stale. */
  readonly weightByClass: Float64Array;

  constructor(classCount: number) {
    this.labels = new Int32Array(classCount);
    this.starts = new Int32Array(classCount + 1);
    this.weightByClass = new Float64Array(classCount);
  }

  countNode({ labels, weights }: WeightedSample, start: number, end: number): void {
    this.presentClassCount = this.totalWeight = this.sumOfSquares = 0;
    for (let position = start; position < end;) {
      const label = labels[position];
      this.labels[this.presentClassCount] = label;
      this.starts[this.presentClassCount++] = position;
      const classEnd = findClassEnd(labels, position, end);
      const total = sumWeights(weights, position, classEnd);
      position = classEnd;
      this.weightByClass[label] = total;
      this.totalWeight += total;
      this.sumOfSquares += total * total;
    }
    this.starts[this.presentClassCount] = end;
  }
}

/**
 * Fills `subsample` with the first rows of each class in a node, and returns their count. Small
 * classes are included in full, and every class keeps its total weight. A child's subsample largely
 * overlaps its parent's, whose rows are still in the CPU cache.
 */
export function subsampleNodeRows(
  sample: WeightedSample,
  classCounts: NodeClassCounts,
  subsample: WeightedSample,
): number {
  const minRowCount = Math.max(
    MIN_ROWS_PER_CLASS,
    Math.floor(MIN_SUBSAMPLE_ROWS / classCounts.presentClassCount),
  );
  let length = 0;
  for (let index = 0; index < classCounts.presentClassCount; index++) {
    const start = classCounts.starts[index];
    const size = classCounts.starts[index + 1] - start;
    const takenCount = Math.min(size, Math.max(minRowCount, Math.ceil(size * SUBSAMPLE_FRACTION)));
    copyRows(sample, start, subsample, length, takenCount);
    const weightScale =
      classCounts.weightByClass[classCounts.labels[index]] /
      sumWeights(sample.weights, start, start + takenCount);
    for (let offset = 0; offset < takenCount; offset++) subsample.weights[length++] *= weightScale;
  }
  return length;
}
