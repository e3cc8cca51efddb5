import { getValue } from '../data/categorical-column';
import { SPLIT_FIELD, type ItemTable } from '../data/item-table';
import { InputError } from '../util/errors';
import { sumValues } from '../metrics/interval';
import { getCodeCount, filterIndices, gatherValues, range } from '../math/matrix/indices';
import { formatCount, formatPercent } from '../util/text';
import type { LabeledSubset } from '../data/predictions';
import { findColumn, type Filter } from '../data/filter';
import { type Note, createNote } from '../util/notes';
import { DUPLICATE_GROUP_NAME } from './groups';
import type { SplitConfig } from './run-config';
import { applyFilters } from './selection';

/** Fold index of a row that is used for training and never scored. */
export const TRAIN_ONLY = -1;
/** Fold index of a row that is neither trained on nor scored. */
export const UNUSED = -2;
/** Fold index of a row that trains only the final model, not the fold models. */
export const FINAL_ONLY = -3;

const DEFAULT_FOLD_COUNT = 5;
const MAX_FOLD_COUNT = 5000;

export interface Split {
  /** For each row of the selection: the fold that scores it, `TRAIN_ONLY`, `FINAL_ONLY` or `UNUSED`. */
  foldIndices: Int32Array;
  foldCount: number;
  description: string;
  notes: Note[];
}

/** Returns the partition index of each row, given the relative partition sizes. */
export type PartitionAllocation = (proportions: number[]) => Int32Array;

/**
 * Assigns a fold to each of `subset`.
 *
 * @param config Defaults to five-fold cross-validation.
 * @throws InputError if `config` is invalid or cannot be applied to `subset`.
 */
export function splitRows(
  items: ItemTable,
  subset: LabeledSubset,
  config: SplitConfig | undefined,
  allocatePartitions: PartitionAllocation,
): Split {
  if (config === undefined) return createKFoldSplit(subset, DEFAULT_FOLD_COUNT, allocatePartitions);
  if (config.kind === 'filter') return createFilterSplit(items, subset, config.filter);
  const { name, size, text } = config;
  if (name === 'kfold')
    return createKFoldSplit(subset, size ?? DEFAULT_FOLD_COUNT, allocatePartitions);
  if (name === 'holdout') return createHoldoutSplit(subset, size ?? 0.2, allocatePartitions);
  if (name === 'loo' && size === undefined) return createLeaveOneOutSplit(subset);
  if (name === 'given' && size === undefined) {
    const predefinedSplit = createPredefinedSplit(items, subset);
    if (predefinedSplit) return predefinedSplit;
    throw new InputError('These items have no train and test parts of their own. Use kfold:5.');
  }
  throw new InputError(
    `There is no split "${text}". Use given, holdout:0.2, kfold:5, loo, or a filter such as number=1-25.`,
  );
}

/** Returns the `TRAIN_ONLY` rows whose group also contains a scored row. */
export function findGroupLeakageRows(
  groups: Int32Array | null,
  foldIndices: Int32Array,
): Int32Array {
  if (!groups) return new Int32Array();
  const isScored = new Uint8Array(getCodeCount(groups));
  for (let row = 0; row < groups.length; row++)
    if (foldIndices[row] >= 0) isScored[groups[row]] = 1;
  const rows = range(groups.length);
  return filterIndices(
    rows,
    (row) => foldIndices[row] === TRAIN_ONLY && isScored[groups[row]] === 1,
  );
}

/** Marks training items that duplicate a scored item as `UNUSED`, in place, and adds a note. */
function dropTrainingDuplicates(
  { duplicateGroups }: ItemTable,
  subset: LabeledSubset,
  split: Split,
): Split {
  if (!duplicateGroups || !subset.groups) return split;
  const duplicateRows = findGroupLeakageRows(
    gatherValues(duplicateGroups, subset.keys),
    split.foldIndices,
  );
  for (const row of duplicateRows) split.foldIndices[row] = UNUSED;
  if (duplicateRows.length > 0) {
    split.notes.push(createNote('training-copies-dropped', duplicateRows.length));
  }
  return split;
}

/** Marks training items whose group is also scored as `UNUSED`, in place, and adds a note. */
function dropTrainingGroups(subset: LabeledSubset, split: Split): Split {
  const leakageRows = findGroupLeakageRows(subset.groups, split.foldIndices);
  for (const row of leakageRows) split.foldIndices[row] = UNUSED;
  if (leakageRows.length > 0) {
    split.notes.push(createNote('training-groups-dropped', leakageRows.length, subset.groupField));
  }
  return split;
}

/**
 * Creates a split that scores `validationKeys` and trains on the other groups.
 *
 * @returns Null if the training set has fewer than two classes.
 */
export function splitByValidationItems(
  items: ItemTable,
  subset: LabeledSubset,
  validationKeys: Int32Array,
): Split | null {
  const validationKeySet = new Set(validationKeys);
  const foldIndices = subset.keys.map((key) => (validationKeySet.has(key) ? 0 : TRAIN_ONLY));
  const split = {
    foldIndices,
    foldCount: 1,
    description: 'The assistant’s random check items',
    notes: [],
  };
  dropTrainingGroups(subset, dropTrainingDuplicates(items, subset, split));
  return countTrainedClasses(subset, split) >= 2 ? split : null;
}

function countTrainedClasses({ labels, classes }: LabeledSubset, { foldIndices }: Split): number {
  const isTrained = new Uint8Array(classes.length);
  for (let row = 0; row < labels.length; row++) {
    if (foldIndices[row] === TRAIN_ONLY) isTrained[labels[row]] = 1;
  }
  return sumValues(isTrained);
}

function createPredefinedSplit(items: ItemTable, subset: LabeledSubset): Split | null {
  const { keys } = subset;
  const column = items.fields.get(SPLIT_FIELD);
  if (!column) return null;
  const hasPartition = (partition: string): boolean =>
    keys.some((key) => getValue(column, key) === partition);
  const scoredPartition = ['test', 'val'].find(hasPartition);
  if (!scoredPartition || !hasPartition('train')) return null;
  const [trainCode, scoredCode] = ['train', scoredPartition].map((partition) =>
    column.categories.indexOf(partition),
  );
  const foldIndices = keys.map((key) =>
    column.codes[key] === trainCode ? TRAIN_ONLY : column.codes[key] === scoredCode ? 0 : UNUSED,
  );
  const unusedCount = foldIndices.reduce((count, fold) => count + Number(fold === UNUSED), 0);
  const notes =
    unusedCount > 0 ? [createNote('other-parts-dropped', unusedCount, scoredPartition)] : [];
  const description = `The data’s own train and ${scoredPartition} parts`;
  return dropTrainingDuplicates(items, subset, { foldIndices, foldCount: 1, description, notes });
}

/**
 * Returns the dataset's predefined split with leaking groups removed, for use as the default.
 *
 * @returns Null if there is no predefined split, or if the removal empties a class's training set.
 */
export function findLeakFreePredefinedSplit(items: ItemTable, subset: LabeledSubset): Split | null {
  const split = createPredefinedSplit(items, subset);
  if (!split || !subset.groups) return split;
  dropTrainingGroups(subset, split);
  const column = findColumn(items, SPLIT_FIELD);
  const trainCode = column.categories.indexOf('train');
  const foldIndices = subset.keys.map((key) =>
    column.codes[key] === trainCode ? TRAIN_ONLY : UNUSED,
  );
  const classCount = countTrainedClasses(subset, { ...split, foldIndices });
  return countTrainedClasses(subset, split) < classCount ? null : split;
}

function createFilterSplit(items: ItemTable, subset: LabeledSubset, filter: Filter): Split {
  const { keys } = subset;
  const trainingKeys = new Set(applyFilters(items, keys, [filter]));
  if (trainingKeys.size === keys.length) {
    throw new InputError(
      `The split "${filter.text}" trains on every item and leaves none to score.`,
    );
  }
  const foldIndices = keys.map((key) => (trainingKeys.has(key) ? TRAIN_ONLY : 0));
  const description = `Trained on ${filter.text}, scored on the rest`;
  return dropTrainingDuplicates(items, subset, {
    foldIndices,
    foldCount: 1,
    description,
    notes: [],
  });
}

function createHoldoutSplit(
  subset: LabeledSubset,
  testFraction: number,
  allocatePartitions: PartitionAllocation,
): Split {
  if (!(testFraction > 0 && testFraction < 1)) {
    throw new InputError(
      `Invalid split "holdout:${testFraction}": the test fraction must be between 0 and 1, as in holdout:0.2.`,
    );
  }
  const partitions = allocatePartitions([1 - testFraction, testFraction]);
  if (!partitions.includes(0) || !partitions.includes(1)) {
    throw new InputError(`There are too few items or groups for holdout:${testFraction}. Use loo.`);
  }
  const description = `${formatPercent(testFraction, 0)} held out${describeGrouping(subset)}`;
  return {
    foldIndices: partitions.map((partition) => (partition ? 0 : TRAIN_ONLY)),
    foldCount: 1,
    description,
    notes: [],
  };
}

function createKFoldSplit(
  subset: LabeledSubset,
  requestedFoldCount: number,
  allocatePartitions: PartitionAllocation,
): Split {
  if (
    !Number.isInteger(requestedFoldCount) ||
    requestedFoldCount < 2 ||
    requestedFoldCount > MAX_FOLD_COUNT
  ) {
    throw new InputError(
      `Invalid split "kfold:${requestedFoldCount}": kfold takes from 2 to ${formatCount(MAX_FOLD_COUNT)} folds, as in kfold:5.`,
    );
  }
  const split = renumberFolds(
    subset,
    allocatePartitions(new Array<number>(requestedFoldCount).fill(1)),
  );
  return { ...split, description: `${split.foldCount} folds${describeGrouping(subset)}` };
}

function createLeaveOneOutSplit(subset: LabeledSubset): Split {
  const split = renumberFolds(subset, subset.groups ?? range(subset.keys.length));
  if (split.foldCount > MAX_FOLD_COUNT) {
    throw new InputError(
      `Leaving one out would train ${formatCount(split.foldCount)} models, and the limit is ` +
        `${formatCount(MAX_FOLD_COUNT)}. Use kfold:10.`,
    );
  }
  const { groupField } = subset;
  const unit =
    groupField === DUPLICATE_GROUP_NAME ? `item or ${groupField}` : (groupField ?? 'item');
  return { ...split, description: `Leave one ${unit} out` };
}

/** Renumbers the partitions consecutively from 0, so that no fold is empty. */
function renumberFolds(subset: LabeledSubset, partitions: Int32Array): Omit<Split, 'description'> {
  const usedPartitions = Int32Array.from(new Set(partitions)).sort();
  if (usedPartitions.length < 2) {
    throw new InputError(
      subset.groupField === DUPLICATE_GROUP_NAME
        ? 'Every item is a copy of the same one, so none can be held out. Add distinct items.'
        : `Every item has the same ${subset.groupField}, so none can be held out. Set the group to none.`,
    );
  }
  const foldByPartition = new Map(
    Array.from(usedPartitions, (partition, fold) => [partition, fold]),
  );
  return {
    foldIndices: partitions.map((partition) => foldByPartition.get(partition) ?? 0),
    foldCount: usedPartitions.length,
    notes: [],
  };
}

function describeGrouping({ groupField }: LabeledSubset): string {
  return groupField === null ? '' : `, each ${groupField} kept whole`;
}
