import { normalizeName } from '@core/formats/tables/cells';
import type { ComparableColumn } from './details';
import { isUnnamed } from './row-sets';

/** The previous and current versions of one column. */
export type ColumnPair = [before: ComparableColumn, after: ComparableColumn];

/** The limit on unpaired columns for the quadratic comparison by value. */
const MAX_COMPARED_COLUMNS = 200;
const MIN_OVERLAP = 0.5;
/** Two named columns with fewer distinct values may hold the same ones by chance. */
const MIN_RENAMED_VALUE_COUNT = 10;

/** Pairs columns by name and, where they were renamed or have no name, by their values. */
export function pairColumns(before: ComparableColumn[], after: ComparableColumn[]): ColumnPair[] {
  const pairs: ColumnPair[] = [];
  const pairedColumns = new Set<ComparableColumn>();
  const addPair = (oldColumn: ComparableColumn, newColumn: ComparableColumn | undefined): void => {
    if (!newColumn || pairedColumns.has(oldColumn) || pairedColumns.has(newColumn)) return;
    pairs.push([oldColumn, newColumn]);
    pairedColumns.add(oldColumn).add(newColumn);
  };
  const columnByName = new Map(after.map((column) => [column.name, column]));
  const columnByNormalizedName = new Map(
    after.map((column) => [normalizeName(column.name), column]),
  );
  const namedColumns = before.filter((column) => !isUnnamed(column));
  for (const oldColumn of namedColumns) addPair(oldColumn, columnByName.get(oldColumn.name));
  for (const oldColumn of namedColumns)
    addPair(oldColumn, columnByNormalizedName.get(normalizeName(oldColumn.name)));

  const [oldColumns, newColumns] = [before, after].map((columns) =>
    columns.filter((column) => !pairedColumns.has(column) && column.role !== 'counter'),
  );
  if (Math.max(oldColumns.length, newColumns.length) <= MAX_COMPARED_COLUMNS) {
    for (const [oldColumn, newColumn] of rankByOverlap(oldColumns, newColumns))
      addPair(oldColumn, newColumn);
  }
  for (const oldColumn of before) addPair(oldColumn, columnByName.get(oldColumn.name));
  return pairs;
}

/** Lists the pairs whose value overlap exceeds `MIN_OVERLAP`, in descending order. */
function rankByOverlap(before: ComparableColumn[], after: ComparableColumn[]): ColumnPair[] {
  if (before.length === 0 || after.length === 0) return [];
  const newCounts = after.map(({ values }) => countValues(values));
  const scoredPairs = before.flatMap((oldColumn) => {
    const oldCounts = countValues(oldColumn.values);
    return after.map((newColumn, index) => {
      let sharedCount = 0;
      for (const [value, count] of oldCounts) {
        sharedCount += Math.min(count, newCounts[index].get(value) ?? 0);
      }
      const isComparable =
        isUnnamed(oldColumn) || isUnnamed(newColumn) || oldCounts.size >= MIN_RENAMED_VALUE_COUNT;
      const overlap = sharedCount / Math.min(oldColumn.values.length, newColumn.values.length);
      // Columns of few values overlap almost equally, so an unchanged position decides.
      const score = overlap + (oldColumn.name === newColumn.name ? 0.02 : 0);
      return { pair: [oldColumn, newColumn] as ColumnPair, score: isComparable ? score : 0 };
    });
  });
  return scoredPairs
    .filter(({ score }) => score > MIN_OVERLAP)
    .sort((a, b) => b.score - a.score)
    .map(({ pair }) => pair);
}

export function countValues(values: Float64Array): Map<number, number> {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
