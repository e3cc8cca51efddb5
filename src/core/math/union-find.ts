import { range } from './matrix/indices';

/** Disjoint sets of row indices. The root of each set is its lowest index. */
export class UnionFind {
  private readonly parents: Int32Array;

  constructor(rowCount: number) {
    this.parents = range(rowCount);
  }

  union(firstRow: number, secondRow: number): void {
    const rootPair = [this.findRoot(firstRow), this.findRoot(secondRow)];
    this.parents[Math.max(...rootPair)] = Math.min(...rootPair);
  }

  /** Merges the rows of each group into one set. */
  unionGroups(groups: readonly (number[] | Int32Array)[]): void {
    for (const rows of groups) for (const row of rows) this.union(rows[0], row);
  }

  findRoot(row: number): number {
    const { parents } = this;
    for (; parents[row] !== row; row = parents[row]) parents[row] = parents[parents[row]];
    return row;
  }

  /** Returns the root of each row. */
  getRoots(): Int32Array {
    return this.parents.map((_, row) => this.findRoot(row));
  }
}

/** Returns the groups of two or more indices with equal values, ordered by their first index. */
export function groupEqualValues(values: Int32Array | Float64Array): number[][] {
  // A native sort finds the few repeated values much faster than a Map of all values.
  const sortedValues = values.slice().sort();
  const repeatedValues = new Set<number>();
  for (let index = 1; index < sortedValues.length; index++) {
    if (sortedValues[index] === sortedValues[index - 1]) repeatedValues.add(sortedValues[index]);
  }
  const indicesByValue = new Map<number, number[]>();
  for (let index = 0; repeatedValues.size > 0 && index < values.length; index++) {
    if (!repeatedValues.has(values[index])) continue;
    if (!indicesByValue.has(values[index])) indicesByValue.set(values[index], []);
    indicesByValue.get(values[index])?.push(index);
  }
  return [...indicesByValue.values()];
}

/**
 * Returns whether `size` similar items among `itemCount` can be duplicates. A large fraction of the
 * dataset is more likely a class of similar items, such as parts without a defect.
 */
export function isPlausibleGroup(size: number, itemCount: number): boolean {
  return size <= Math.max(12, Math.min(100, itemCount / 10));
}
