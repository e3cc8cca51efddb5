import {
  filterIndices,
  groupIndicesByCode,
  range,
  countByCode,
  getCodeCount,
} from '../math/matrix/indices';
import { Random } from '../math/random';

/**
 * Assigns rows to stratified folds of equal size.
 * @param labels Class indices, of shape [rowCount].
 * @param groups Group code of each row, or null. Rows of one group get the same fold.
 * @returns Fold indices, of shape [rowCount].
 */
export function assignStratifiedFolds(
  labels: Int32Array,
  groups: Int32Array | null,
  foldCount: number,
  seed: number,
): Int32Array {
  return assignStratifiedPartitions(labels, groups, new Array<number>(foldCount).fill(1), seed);
}

/** Generalizes `assignStratifiedFolds` to partitions whose relative sizes are `proportions`. */
export function assignStratifiedPartitions(
  labels: Int32Array,
  groups: Int32Array | null,
  proportions: number[],
  seed: number,
): Int32Array {
  return new PartitionAllocator(getCodeCount(labels), proportions, seed).allocate(labels, groups);
}

/** Assigns batches of rows to stratified partitions. A batch never reassigns earlier rows. */
export class PartitionAllocator {
  private readonly classTotals: Float64Array;
  /** Row counts, indexed by partition and then by class. */
  private readonly classCounts: Float64Array[];
  private readonly partitionSizes: Float64Array;
  private readonly random: Random;
  private isFirstBatch = true;

  /** @param proportions The relative size of each partition. */
  constructor(
    classCount: number,
    private readonly proportions: number[],
    seed: number,
  ) {
    this.classTotals = new Float64Array(classCount);
    this.classCounts = proportions.map(() => new Float64Array(classCount));
    this.partitionSizes = new Float64Array(proportions.length);
    this.random = new Random(seed);
  }

  /** Records that a row of class `label` joins (`delta` 1) or leaves (`delta` −1) `partition`. */
  updateCount(partition: number, label: number, delta: 1 | -1): void {
    this.classTotals[label] += delta;
    this.classCounts[partition][label] += delta;
    this.partitionSizes[partition] += delta;
  }

  /**
   * Assigns one batch of rows.
   * @param groups Group code of each row, or null. Rows with equal codes get the same partition.
   * @returns Partition indices, of shape [labels.length].
   */
  allocate(labels: Int32Array, groups: Int32Array | null): Int32Array {
    const partitionIndices = new Int32Array(labels.length);
    for (let row = 0; row < labels.length; row++) this.classTotals[labels[row]]++;
    const singleRow = Int32Array.of(0);
    const allocateRow = (row: number): void => {
      singleRow[0] = row;
      this.allocateRows(singleRow, labels, partitionIndices);
    };
    if (labels.length === 1) allocateRow(0);
    else if (groups) {
      const { rows, starts } = sortRowsByGroup(groups);
      const getSize = (group: number): number => starts[group + 1] - starts[group];
      const order = this.random.shuffle(range(starts.length - 1));
      // Assign the largest groups first, so that smaller ones can correct the imbalance.
      const multiRowGroups = [...filterIndices(order, (group) => getSize(group) > 1)];
      for (const group of multiRowGroups.sort((a, b) => getSize(b) - getSize(a))) {
        this.allocateRows(
          rows.subarray(starts[group], starts[group + 1]),
          labels,
          partitionIndices,
        );
      }
      for (const group of order) if (getSize(group) === 1) allocateRow(rows[starts[group]]);
    } else if (labels.length > 0) {
      for (const rows of groupIndicesByCode(labels, getCodeCount(labels))) {
        for (const row of this.random.shuffle(rows)) allocateRow(row);
      }
    }
    this.isFirstBatch = false;
    return partitionIndices;
  }

  /**
   * Assigns `rows` to the partition that least increases Σ (class count in partition / class
   * total)² / proportion. The sum is minimal when every partition has its proportion of every
   * class.
   */
  private allocateRows(rows: Int32Array, labels: Int32Array, partitionIndices: Int32Array): void {
    const { proportions, classCounts, classTotals, partitionSizes, random } = this;
    // A later batch is often one row, which no shuffle randomizes, so ties and rounding are random.
    const firstPartition = this.isFirstBatch ? 0 : random.nextInt(proportions.length);
    const rounding = this.isFirstBatch ? 1 : 2 * random.uniform();
    let bestPartition = firstPartition;
    let bestCost = Infinity;
    for (let offset = 0; offset < proportions.length; offset++) {
      const partition = (firstPartition + offset) % proportions.length;
      const counts = classCounts[partition];
      let cost = 0;
      for (let index = 0; index < rows.length; index++) {
        const label = labels[rows[index]];
        cost += (2 * counts[label]++ + rounding) / classTotals[label] ** 2;
      }
      for (let index = 0; index < rows.length; index++) counts[labels[rows[index]]]--;
      cost /= proportions[partition];
      const isSmaller =
        partitionSizes[partition] / proportions[partition] <
        partitionSizes[bestPartition] / proportions[bestPartition];
      if (cost < bestCost || (cost === bestCost && isSmaller)) {
        bestPartition = partition;
        bestCost = cost;
      }
    }
    for (let index = 0; index < rows.length; index++) {
      classCounts[bestPartition][labels[rows[index]]]++;
      partitionIndices[rows[index]] = bestPartition;
    }
    partitionSizes[bestPartition] += rows.length;
  }
}

/**
 * Sorts rows by group with a counting sort. The i-th nonempty group is `rows[starts[i]..starts[i +
 * 1])`.
 */
function sortRowsByGroup(groups: Int32Array): { rows: Int32Array; starts: Int32Array } {
  const cursors = countByCode(groups, getCodeCount(groups));
  const starts = new Int32Array(groups.length + 1);
  let groupCount = 0;
  for (let code = 0; code < cursors.length; code++) {
    if (cursors[code] === 0) continue;
    starts[groupCount + 1] = starts[groupCount] + cursors[code];
    cursors[code] = starts[groupCount++];
  }
  const rows = new Int32Array(groups.length);
  for (let row = 0; row < groups.length; row++) rows[cursors[groups[row]]++] = row;
  return { rows, starts: starts.subarray(0, groupCount + 1) };
}
