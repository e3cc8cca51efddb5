import { createNote } from '../util/notes';
import { TOP_K_ROW_WIDTH, TOP_K, type ScoreTable } from './predictions';

/** The maximum size of a dense table. Opening a run reads all its scores, at 8 bytes each. */
const MAX_DENSE_SCORE_COUNT = 100_000_000;

export const TOP_ONLY_NOTE = createNote('top-scores-only', MAX_DENSE_SCORE_COUNT, TOP_K);

export function getScoreTableByteLength(rowCount: number, classCount: number): number {
  return (
    rowCount * (exceedsDenseLimit(rowCount, classCount) ? 12 * TOP_K_ROW_WIDTH : 8 * classCount)
  );
}

function exceedsDenseLimit(rowCount: number, classCount: number): boolean {
  return rowCount * classCount > MAX_DENSE_SCORE_COUNT && classCount > TOP_K_ROW_WIDTH;
}

/** Allocates a table. With `isTopOnly`, it stores only the top scores of each row. */
export function createScoreTable(
  rowCount: number,
  classes: string[],
  isTopOnly: boolean = exceedsDenseLimit(rowCount, classes.length),
): ScoreTable {
  if (!isTopOnly) return { classes, values: new Float64Array(rowCount * classes.length) };
  const size = rowCount * TOP_K_ROW_WIDTH;
  return {
    classes,
    values: new Float64Array(size),
    topKClassIndices: new Int32Array(size).fill(-1),
  };
}

/**
 * Stores one row. A top-k table keeps only some scores; see `ScoreTable.topKClassIndices`.
 * @param scores One score per class.
 */
export function setScores(
  { values, topKClassIndices }: ScoreTable,
  row: number,
  scores: Float64Array,
  label: number,
  predictedClass: number,
): void {
  if (!topKClassIndices) return values.set(scores, row * scores.length);
  const rowOffset = row * TOP_K_ROW_WIDTH;
  const storedClasses = topKClassIndices.subarray(rowOffset, rowOffset + TOP_K_ROW_WIDTH - 1);
  findTopClasses(scores, storedClasses.subarray(0, TOP_K));
  storedClasses[TOP_K] = label;
  storedClasses[TOP_K + 1] = predictedClass;
  storedClasses.forEach((classIndex, column) => (values[rowOffset + column] = scores[classIndex]));

  const minTopScore = scores[storedClasses[TOP_K - 1]];
  let sum = 0;
  let otherCount = 0;
  for (let classIndex = 0; classIndex < scores.length; classIndex++) {
    if (scores[classIndex] >= minTopScore || classIndex === label) continue;
    sum += scores[classIndex];
    otherCount++;
  }
  values[rowOffset + storedClasses.length] = otherCount > 0 ? sum / otherCount : minTopScore;
}

/**
 * Returns the table's `rows`, which must be ascending. If all rows are requested, nothing is
 * copied.
 */
export function takeScores(table: ScoreTable, rows: Int32Array): ScoreTable {
  const { classes, values, topKClassIndices } = table;
  const width = topKClassIndices ? TOP_K_ROW_WIDTH : classes.length;
  if (rows.length * width === values.length) return { classes, values, topKClassIndices };
  const subset = createScoreTable(rows.length, classes, Boolean(topKClassIndices));
  rows.forEach((row, position) => {
    subset.values.set(values.subarray(row * width, (row + 1) * width), position * width);
    if (topKClassIndices)
      subset.topKClassIndices?.set(
        topKClassIndices.subarray(row * width, (row + 1) * width),
        position * width,
      );
  });
  return subset;
}

/**
 * Fills `output` with the indices of the highest `scores` in descending order, omitting
 * `excludedIndex`. Ties favor the higher index.
 */
export function findTopClasses(
  scores: Float64Array,
  output: Int32Array,
  excludedIndex: number = -1,
): void {
  let filledCount = 0;
  for (let classIndex = scores.length - 1; classIndex >= 0; classIndex--) {
    if (classIndex === excludedIndex) continue;
    let position = filledCount;
    for (; position > 0 && scores[output[position - 1]] < scores[classIndex]; position--) {
      if (position < output.length) output[position] = output[position - 1];
    }
    if (position < output.length) output[position] = classIndex;
    if (filledCount < output.length) filledCount++;
  }
}
