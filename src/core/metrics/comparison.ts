import { InputError } from '../util/errors';
import {
  filterIndices,
  gatherValues,
  groupIndicesByCode,
  range,
  countByCode,
  getCodeCount,
} from '../math/matrix/indices';
import { compareNatural } from '../util/text';
import type { Predictions } from '../data/predictions';
import { computeMcNemarPValue, computeSignFlipPValue } from './paired-tests';

export const CHANGES = ['fixed', 'broken', 'stillWrong', 'stillRight'] as const;
export type Change = (typeof CHANGES)[number];

/**
 * The items that two runs scored against the same label. The typed arrays are parallel, and class
 * values are indices into `classes`.
 */
export interface PairedPredictions {
  /** Union of both runs' classes. */
  classes: string[];
  keys: Int32Array;
  labels: Int32Array;
  before: Int32Array;
  after: Int32Array;
  groups: Int32Array | null;
  groupField: string | null;
  leftOut: UnpairedCounts;
}

export interface UnpairedCounts {
  onlyBefore: number;
  onlyAfter: number;
  /**
   * Number of items that both runs scored with different labels, as when one run merges classes.
   */
  labelsDiffer: number;
}

export interface ChangedCell {
  label: number;
  predicted: number;
  before: number;
  after: number;
}

export interface Comparison extends Record<Change, number> {
  classes: string[];
  comparedCount: number;
  leftOut: UnpairedCounts;
  accuracyBefore: number;
  accuracyAfter: number;
  test: 'mcnemar' | 'permutation';
  /** The field that defines the groups of the permutation test. */
  groupField: string | null;
  pValue: number;
  /** The confusion matrix cells that are nonzero in either run. */
  cells: ChangedCell[];
}

/** Aligns the predictions of two runs by item key and class name. */
export function pairRuns(before: Predictions, after: Predictions): PairedPredictions {
  const classes = [...new Set([...before.classes, ...after.classes])].sort(compareNatural);
  const classIndexByName = new Map(classes.map((name, index) => [name, index]));
  const [beforeClassMap, afterClassMap] = [before, after].map((run) =>
    Int32Array.from(run.classes, (name) => classIndexByName.get(name) ?? -1),
  );
  const matchingRows = findMatchingRows(after.keys, before.keys);
  const pairedRows = [new Int32Array(matchingRows.length), new Int32Array(matchingRows.length)];
  let sharedCount = 0;
  let pairedCount = 0;
  for (let row = 0; row < matchingRows.length; row++) {
    if (matchingRows[row] < 0) continue;
    sharedCount++;
    if (afterClassMap[after.labels[row]] !== beforeClassMap[before.labels[matchingRows[row]]])
      continue;
    pairedRows[0][pairedCount] = matchingRows[row];
    pairedRows[1][pairedCount++] = row;
  }
  const [beforeRows, afterRows] = pairedRows.map((rows) => rows.subarray(0, pairedCount));
  const [groupedRun, groupedRows] = after.groups ? [after, afterRows] : [before, beforeRows];
  return {
    classes,
    keys: gatherValues(after.keys, afterRows),
    labels: gatherValues(afterClassMap, gatherValues(after.labels, afterRows)),
    before: gatherValues(beforeClassMap, gatherValues(before.predicted, beforeRows)),
    after: gatherValues(afterClassMap, gatherValues(after.predicted, afterRows)),
    groups: groupedRun.groups && gatherValues(groupedRun.groups, groupedRows),
    groupField: groupedRun.groupField,
    leftOut: {
      onlyBefore: before.keys.length - sharedCount,
      onlyAfter: after.keys.length - sharedCount,
      labelsDiffer: sharedCount - pairedCount,
    },
  };
}

export function classifyChange({ labels, before, after }: PairedPredictions, row: number): Change {
  const isCorrect = after[row] === labels[row];
  if (before[row] === labels[row]) return isCorrect ? 'stillRight' : 'broken';
  return isCorrect ? 'fixed' : 'stillWrong';
}

/**
 * Counts fixed and broken items, and tests whether the accuracies differ.
 * @throws InputError if `pairing` has no items.
 */
export function comparePredictions(pairing: PairedPredictions): Comparison {
  const { classes, keys, groups, groupField, leftOut: unpairedCounts } = pairing;
  if (keys.length === 0) {
    throw new InputError(
      unpairedCounts.labelsDiffer > 0
        ? 'These runs predict different classes. Compare runs with the same label and classes.'
        : 'These runs scored no item in common. Compare runs on the same split.',
    );
  }
  const { labels, before, after } = pairing;
  const counts = { fixed: 0, broken: 0, stillWrong: 0, stillRight: 0 };
  const gains = new Int32Array(groups ? getCodeCount(groups) : 0);
  for (let row = 0; row < keys.length; row++) {
    const wasCorrect = before[row] === labels[row];
    const gain = Number(after[row] === labels[row]) - Number(wasCorrect);
    if (gain > 0) counts.fixed++;
    else if (gain < 0) counts.broken++;
    else if (wasCorrect) counts.stillRight++;
    else counts.stillWrong++;
    if (groups) gains[groups[row]] += gain;
  }
  return {
    ...counts,
    pValue: groups
      ? computeSignFlipPValue(gains)
      : computeMcNemarPValue(counts.fixed, counts.broken),
    test: groups ? 'permutation' : 'mcnemar',
    groupField,
    comparedCount: keys.length,
    leftOut: unpairedCounts,
    accuracyBefore: (counts.stillRight + counts.broken) / keys.length,
    accuracyAfter: (counts.stillRight + counts.fixed) / keys.length,
    classes,
    cells: computeNonZeroCells(pairing),
  };
}

/** Returns the subset of `keys`, which must be ascending, that `run` scored and misclassified. */
export function filterMisclassifiedKeys(run: Predictions, keys: Int32Array): Int32Array {
  const rows = filterIndices(
    findMatchingRows(keys, run.keys),
    (row) => row >= 0 && run.labels[row] !== run.predicted[row],
  );
  return gatherValues(run.keys, rows);
}

/** Returns the index of each key in `otherKeys`, or −1. Both arrays must be in ascending order. */
function findMatchingRows(keys: Int32Array, otherKeys: Int32Array): Int32Array {
  const matchingRows = new Int32Array(keys.length);
  for (let row = 0, otherRow = 0; row < keys.length; row++) {
    while (otherRow < otherKeys.length - 1 && otherKeys[otherRow] < keys[row]) otherRow++;
    matchingRows[row] = otherKeys[otherRow] === keys[row] ? otherRow : -1;
  }
  return matchingRows;
}

function computeNonZeroCells(pairing: PairedPredictions): ChangedCell[] {
  const { labels, classes } = pairing;
  return groupIndicesByCode(labels, classes.length).flatMap((rows, label) => {
    const [beforeCounts, afterCounts] = [pairing.before, pairing.after].map((predicted) =>
      countByCode(gatherValues(predicted, rows), classes.length),
    );
    const nonZeroClasses = filterIndices(
      range(classes.length),
      (index) => beforeCounts[index] + afterCounts[index] > 0,
    );
    return Array.from(nonZeroClasses, (predicted) => ({
      label,
      predicted,
      before: beforeCounts[predicted],
      after: afterCounts[predicted],
    }));
  });
}
