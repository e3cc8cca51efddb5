import { filterIndices, range } from '@core/math/matrix/indices';
import { matchRescannedItems } from '../rescan';
import type { ComparableColumn, RowSet } from './details';
import { countValues, pairColumns, type ColumnPair } from './pair-columns';
import { roundPair, ROUNDING_MODES } from './rounding';
import { digestColumns } from './row-sets';

type Role = ComparableColumn['role'];

/** The matches so far, which every `RowMatcher` of a rescan adds to. */
export interface RowMatches {
  /** By item key: the index of its row, or -1. */
  positions: Int32Array;
  /** By row index: 1 if the row has a key. */
  isMatched: Uint8Array;
}

/** Finds the rows of one earlier set in the current table. */
export class RowMatcher {
  private readonly pairs: ColumnPair[];

  constructor(
    private readonly before: RowSet,
    private readonly after: RowSet,
    private readonly matches: RowMatches,
  ) {
    this.pairs = pairColumns(before.columns, after.columns);
  }

  /** Matches rows that are equal in all common columns except counters. */
  matchEqualRows(): void {
    this.matchByColumns(this.selectPairs('content', 'annotation', 'id'), false);
  }

  /**
   * Matches rows with equal content, whose label, split, id or numeric precision may have changed.
   */
  matchEqualContent(): void {
    for (const roles of [['content', 'id'], ['content']] as Role[][]) {
      const pairs = this.selectPairs(...roles);
      this.matchByColumns(pairs, false);
      for (const mode of ROUNDING_MODES) {
        if (this.isDone()) return;
        const roundedPairs = pairs.map((pair) => roundPair(pair, mode));
        if (roundedPairs.every((pair, index) => pair === pairs[index])) break;
        this.matchByColumns(roundedPairs, true);
      }
    }
  }

  /**
   * Matches rows with the same id, unless their content shows that the id was reused.
   *
   * @returns The keys of the matched rows, whose content has changed.
   */
  matchEditedRows(): number[] {
    const idPair = this.selectPairs('id').find((pair) => pair.every(({ role }) => role === 'id'));
    if (!idPair || this.isDone()) return [];
    const rowsById = new Map(Array.from(idPair[1].values, (id, row) => [id, row]));
    const matchedRows = Int32Array.from(idPair[0].values, (id) => rowsById.get(id) ?? -1);
    const oldRows = filterIndices(range(matchedRows.length), (row) => matchedRows[row] >= 0);
    const columns = this.selectPairs('content').map(([oldColumn, newColumn]) => {
      const isEqual = (row: number): boolean =>
        Object.is(oldColumn.values[row] + 0, newColumn.values[matchedRows[row]] + 0);
      // The probability that two unrelated rows differ in this column (its Gini impurity).
      let weight = 1;
      for (const count of countValues(newColumn.values).values()) {
        weight -= (count / newColumn.values.length) ** 2;
      }
      const agreement = filterIndices(oldRows, isEqual).length / oldRows.length;
      return { isEqual, weight, isStable: agreement >= 1 - weight / 2 };
    });
    const stableColumns = columns.filter(({ isStable }) => isStable);
    // In a next batch under the same ids, columns agree no more often than by chance.
    if (2 * sumWeights(stableColumns) < sumWeights(columns)) return [];
    const editedKeys: number[] = [];
    for (const row of oldRows) {
      const differingColumns = stableColumns.filter(({ isEqual }) => !isEqual(row));
      const isEdit =
        differingColumns.length <= 1 ||
        2 * sumWeights(differingColumns) <= sumWeights(stableColumns);
      if (isEdit && this.addMatch(row, matchedRows[row])) editedKeys.push(this.before.keys[row]);
    }
    return editedKeys;
  }

  private selectPairs(...roles: Role[]): ColumnPair[] {
    return this.pairs.filter(([oldColumn, newColumn]) => {
      const role = oldColumn.role === 'content' && newColumn.role === 'id' ? 'id' : oldColumn.role;
      return newColumn.role !== 'counter' && roles.includes(role);
    });
  }

  /**
   * Matches rows that are equal in `pairs`. Applies stricter checks if the values are rounded or
   * some columns are omitted.
   */
  private matchByColumns(pairs: ColumnPair[], isRounded: boolean): void {
    const { before, after, matches } = this;
    if (this.isDone() || !this.coversContent(pairs)) return;
    const [oldDigests, newDigests] = [before, after].map(({ keys }, pairIndex) =>
      digestColumns(
        pairs.map((pair) => pair[pairIndex].values),
        keys.length,
      ),
    );
    const getOldMatchKey = (row: number): string => `${oldDigests[row]} ${before.ids[row]}`;
    const getNewMatchKey = (row: number): string => `${newDigests[row]} ${after.ids[row]}`;
    let ambiguousDigests = new Set<number>();
    let isOrderPreserved = true;
    const dataColumnCount = listDataColumns(before).length;
    if (isRounded || pairs.length < dataColumnCount) {
      const oldDigestSet = new Set(oldDigests);
      const recognizedRows = filterIndices(after.keys, (row) => oldDigestSet.has(newDigests[row]));
      // Part of a row may recur in another batch by chance, but not for most rows.
      if (2 * recognizedRows.length < Math.min(before.keys.length, after.keys.length)) return;
      ambiguousDigests = findAmbiguousDigests(before, oldDigests).union(
        findAmbiguousDigests(after, newDigests),
      );
      const oldMatchKeys = new Set(before.ids.map((_, row) => getOldMatchKey(row)));
      isOrderPreserved = recognizedRows.every((row) => oldMatchKeys.has(getNewMatchKey(row)));
    }
    const isUnambiguous = (row: number): boolean => !ambiguousDigests.has(oldDigests[row]);
    const isUnmatched = (row: number): boolean => matches.positions[before.keys[row]] < 0;
    const matchedRows = matchRescannedItems(before.keys.length, after.keys.length, [
      {
        getPreviousValue: (row) =>
          isUnmatched(row) && (isOrderPreserved || isUnambiguous(row)) ? getOldMatchKey(row) : null,
        getCurrentValue: (row) => (matches.isMatched[row] ? null : getNewMatchKey(row)),
      },
      {
        getPreviousValue: (row) =>
          isUnmatched(row) && isUnambiguous(row) ? oldDigests[row] : null,
        getCurrentValue: (row) => (matches.isMatched[row] ? null : newDigests[row]),
      },
    ]);
    before.keys.forEach((_, row) => matchedRows[row] >= 0 && this.addMatch(row, matchedRows[row]));
  }

  /** Whether `pairs` hold at least half of the narrower table's content columns. */
  private coversContent(pairs: ColumnPair[]): boolean {
    const countContent = (columns: ComparableColumn[]): number =>
      columns.filter(({ role }) => role === 'content').length;
    const [oldCount, newCount] = [this.before, this.after].map((set) => countContent(set.columns));
    const sharedCount = countContent(pairs.map(([oldColumn]) => oldColumn));
    if (sharedCount === 0) return oldCount === 0 && pairs.length > 0;
    return 2 * sharedCount >= Math.min(oldCount, newCount);
  }

  private addMatch(oldRow: number, newRow: number): boolean {
    const { positions, isMatched } = this.matches;
    const key = this.before.keys[oldRow];
    if (positions[key] >= 0 || isMatched[newRow]) return false;
    positions[key] = newRow;
    isMatched[newRow] = 1;
    return true;
  }

  private isDone(): boolean {
    const { positions, isMatched } = this.matches;
    return !isMatched.includes(0) || this.before.keys.every((key) => positions[key] >= 0);
  }
}

function sumWeights(columns: { weight: number }[]): number {
  return columns.reduce((sum, { weight }) => sum + weight, 0);
}

function listDataColumns({ columns }: RowSet): Float64Array[] {
  return columns.filter(({ role }) => role !== 'counter').map(({ values }) => values);
}

/** Finds the `digests` that several rows have although they differ in another column. */
function findAmbiguousDigests(rows: RowSet, digests: Float64Array): Set<number> {
  const fullDigests = digestColumns(listDataColumns(rows), digests.length);
  const lastFullDigests = new Map(Array.from(digests, (digest, row) => [digest, fullDigests[row]]));
  return new Set(digests.filter((digest, row) => lastFullDigests.get(digest) !== fullDigests[row]));
}
