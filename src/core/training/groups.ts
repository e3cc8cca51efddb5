import { UnionFind } from '../math/union-find';
import { MISSING, type CategoricalColumn } from '../data/categorical-column';
import { findConfinedClasses } from '../data/groups';
import type { ItemTable } from '../data/item-table';
import {
  getCodeCount,
  filterIndices,
  gatherValues,
  range,
  countByCode,
} from '../math/matrix/indices';
import type { LabeledSubset } from '../data/predictions';
import { findFieldName, findColumn } from '../data/filter';

/** Replaces the group field's name in messages when only duplicates are grouped. */
export const DUPLICATE_GROUP_NAME = 'set of copies';

/** The group field, resolved for one selection of items. */
export interface GroupColumn extends CategoricalColumn {
  field: string;
  /** The classes whose items have no code, since they all share one value of `field`. */
  ungroupedClasses: number[];
}

/**
 * Resolves the group field for the selected items, if any. A default field must not leave a class
 * without training items, so a class confined to one group is split by item.
 *
 * @param requestedField A field that overrides the project's group field, or `none`.
 */
export function resolveGroupColumn(
  items: ItemTable,
  { keys, labels }: Pick<LabeledSubset, 'keys' | 'labels'>,
  requestedField: string | undefined,
): GroupColumn | undefined {
  const name = requestedField ?? items.groupField;
  if (name === null || (name === 'none' && !items.fields.has(name))) return undefined;
  const column = findColumn(items, name);
  const rows = selectReferenceRows(items, keys, labels);
  const [rowGroups, rowLabels] = [
    gatherValues(column.codes, gatherValues(keys, rows)),
    gatherValues(labels, rows),
  ];
  if (isOneToOne(rowGroups, rowLabels)) return undefined;
  const ungroupedClasses =
    requestedField === undefined ? findConfinedClasses(rowGroups, rowLabels) : [];
  const field = findFieldName(items, name) ?? name;
  if (ungroupedClasses.length === 0) return { ...column, field, ungroupedClasses };
  if (2 * ungroupedClasses.length >= new Set(rowLabels).size) return undefined;
  const codes = column.codes.slice();
  const ungroupedClassSet = new Set(ungroupedClasses);
  for (const row of rows) if (ungroupedClassSet.has(labels[row])) codes[keys[row]] = MISSING;
  return { categories: column.categories, codes, field, ungroupedClasses };
}

/**
 * Returns the groups that a split of `keys` must not divide: `column` merged with the duplicate
 * sets.
 */
export function selectGroups(
  items: ItemTable,
  keys: Int32Array,
  column: GroupColumn | undefined,
): Pick<LabeledSubset, 'groups' | 'groupField'> {
  if (column) {
    return {
      groups: gatherValues(computeItemGroups(items, column), keys),
      groupField: column.field,
    };
  }
  const groups = items.duplicateGroups && gatherValues(items.duplicateGroups, keys);
  return groups && hasRepeatedCode(groups)
    ? { groups, groupField: DUPLICATE_GROUP_NAME }
    : { groups: null, groupField: null };
}

/**
 * Merges the groups of `column` with the duplicate sets, transitively and regardless of labels.
 *
 * @returns A group code for each item key. Codes are not consecutive.
 */
export function computeItemGroups(
  { count, duplicateGroups }: ItemTable,
  column?: CategoricalColumn,
): Int32Array {
  if (!column) return duplicateGroups ?? range(count);
  const valueCount = column.categories.length;
  const codes = column.codes.map((code, key) => (code === MISSING ? valueCount + key : code));
  if (!duplicateGroups) return codes;
  const unionFind = new UnionFind(valueCount + count);
  for (let key = 0; key < count; key++) {
    if (duplicateGroups[key] !== key) unionFind.union(codes[key], codes[duplicateGroups[key]]);
  }
  return codes.map((code) => unionFind.findRoot(code));
}

export function hasRepeatedCode(codes: Int32Array): boolean {
  return getCodeCount(countByCode(codes, getCodeCount(codes))) > 2;
}

/**
 * Returns the unedited rows if they are the majority, so that an edit does not change the grouping.
 */
function selectReferenceRows(
  { sourceLabelCodes, labels: currentLabels }: ItemTable,
  keys: Int32Array,
  labels: Int32Array,
): Int32Array {
  const rows = range(keys.length);
  if (!sourceLabelCodes) return rows;
  const uneditedRows = filterIndices(
    rows,
    (row) => sourceLabelCodes[keys[row]] === currentLabels.codes[keys[row]],
  );
  const hasTwoClasses = uneditedRows.some((row) => labels[row] !== labels[uneditedRows[0]]);
  return hasTwoClasses && 2 * uneditedRows.length > rows.length ? uneditedRows : rows;
}

/**
 * Returns whether groups and labels correspond one to one. Such a field cannot be a group, since
 * each class must be in both the training set and the test set.
 */
function isOneToOne(groups: Int32Array, labels: Int32Array): boolean {
  const groupByClass = new Map<number, number>();
  const isConstantInClass = labels.every((label, row) => {
    const group = groups[row] === MISSING ? MISSING - row : groups[row];
    if (!groupByClass.has(label)) groupByClass.set(label, group);
    return groupByClass.get(label) === group;
  });
  return isConstantInClass && new Set(groupByClass.values()).size === groupByClass.size;
}
