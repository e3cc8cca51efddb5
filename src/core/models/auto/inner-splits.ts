import { assignStratifiedFolds } from '../../splits/stratified';
import { filterIndices, gatherValues, range, countByCode } from '../../math/matrix/indices';
import { Random } from '../../math/random';
import type { TrainingSet } from '../classifier';

export interface InnerSplit {
  trainingRows: Int32Array;
  validationRows: Int32Array;
}

const MIN_FOLD_COUNT = 5;
const MAX_FOLD_COUNT = 20;
const ROWS_PER_FOLD = 3000;
/** The number of equally weighted validation rows that suffices for tuning and calibration. */
const TARGET_EFFECTIVE_SAMPLE_SIZE = 390;
/** A limit on the row count summed over all splits. The first split is always created. */
const MAX_TOTAL_TRAINING_ROWS = 12_000;
const RANDOM_STREAM = 0x696e6e72;

/**
 * Creates the fewest stratified folds that reach `TARGET_EFFECTIVE_SAMPLE_SIZE`. Groups are never
 * divided and every class keeps training rows, so the result may be empty. Bulk-accepted labels are
 * model outputs, so they are never in `validationRows`.
 *
 * @param weights Sample weights with mean 1, [rowCount].
 */
export function createInnerSplits(
  data: TrainingSet,
  weights: Float64Array,
  seed: number,
): InnerSplit[] {
  const rows = range(data.labels.length);
  const foldCount = Math.min(
    MAX_FOLD_COUNT,
    Math.max(MIN_FOLD_COUNT, Math.floor(rows.length / ROWS_PER_FOLD)),
  );
  const foldIndices = assignStratifiedFolds(data.labels, data.groups, foldCount, seed);
  const meanSquare = weights.reduce((sum, weight) => sum + weight ** 2, 0) / rows.length;
  const splits: InnerSplit[] = [];
  let validationCount = 0;
  // Unequal weights reduce the effective sample size (Kish's formula).
  for (
    let fold = 0;
    fold < foldCount && validationCount / meanSquare < TARGET_EFFECTIVE_SAMPLE_SIZE;
    fold++
  ) {
    const heldOutRows = findRemovableRows(
      data,
      filterIndices(rows, (row) => foldIndices[row] === fold),
    );
    const validationRows = filterIndices(heldOutRows, (row) => !data.bulkAccepted?.[row]);
    if (validationRows.length === 0) continue;
    const heldOutRowSet = new Set(heldOutRows);
    const sampledIndices = new Random(seed, RANDOM_STREAM).sample(
      validationRows.length,
      2 * ROWS_PER_FOLD,
    );
    splits.push({
      trainingRows: filterIndices(rows, (row) => !heldOutRowSet.has(row)),
      validationRows: gatherValues(validationRows, sampledIndices),
    });
    validationCount += validationRows.length;
    if ((splits.length + 1) * rows.length > MAX_TOTAL_TRAINING_ROWS) break;
  }
  return splits;
}

/**
 * Returns the rows of `foldRows`, except classes that lie entirely in it and the groups of their rows.
 */
function findRemovableRows(
  { labels, classes, groups }: TrainingSet,
  foldRows: Int32Array,
): Int32Array {
  const classSizes = countByCode(labels, classes.length);
  const foldClassSizes = countByCode(gatherValues(labels, foldRows), classes.length);
  const getGroup = (row: number): number => (groups ? groups[row] : row);
  const requiredRows = filterIndices(
    foldRows,
    (row) => foldClassSizes[labels[row]] === classSizes[labels[row]],
  );
  const requiredGroups = new Set(requiredRows.map(getGroup));
  return filterIndices(foldRows, (row) => !requiredGroups.has(getGroup(row)));
}
