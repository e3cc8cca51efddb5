import type { TableReader } from '../../data/dataset-reader';
import { filterIndices, range } from '../../math/matrix/indices';
import { digestCells } from '../../data/digests';
import { isPlausibleGroup, groupEqualValues } from '../../math/union-find';

/** Equal rows are duplicates if the expected number of chance matches is below this value. */
const MAX_EXPECTED_MATCHES = 0.2;
/**
 * If at most this fraction of the distinct rows repeats, all equal rows are treated as duplicates.
 */
const MAX_REPEATED_FRACTION = 0.05;

/** Returns the groups of two or more keys whose cells are equal. */
export function findEqualRows(reader: TableReader, keys: Int32Array): number[][] {
  return groupEqualValues(digestCells(reader, keys)).map((rows) => rows.map((row) => keys[row]));
}

/**
 * Returns the groups in `equalRows` that are duplicates. In a table with few possible rows, equal
 * rows are independent samples that also occur in new data.
 */
export function selectRowDuplicates(
  { columns }: TableReader,
  keys: Int32Array,
  equalRows: number[][],
): number[][] {
  if (equalRows.length === 0) return [];
  const repeatedKeys = new Set(equalRows.flatMap((group) => group.slice(1)));
  const distinctKeys = filterIndices(keys, (key) => !repeatedKeys.has(key));
  const distinctCount = distinctKeys.length;
  if (equalRows.length <= MAX_REPEATED_FRACTION * distinctCount) return equalRows;

  // expected matches = distinct rows × Π over columns of the frequency of the row's value
  const expectedMatches = new Float64Array(equalRows.length).fill(distinctCount);
  for (const column of columns) {
    const cells = column.kind === 'number' ? column.numbers : column.column.codes;
    const counts = new Map<number, number>();
    for (const key of distinctKeys) counts.set(cells[key], (counts.get(cells[key]) ?? 0) + 1);
    for (const index of range(equalRows.length)) {
      expectedMatches[index] *= (counts.get(cells[equalRows[index][0]]) ?? 1) / distinctCount;
    }
  }
  // Correlated columns, such as one-hot ones, make chance matches likelier than that product.
  return equalRows.filter(
    (group, index) =>
      expectedMatches[index] < MAX_EXPECTED_MATCHES &&
      isPlausibleGroup(group.length, distinctCount),
  );
}
