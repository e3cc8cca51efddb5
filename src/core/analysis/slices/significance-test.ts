import { gatherValues, getCodeCount } from '../../math/matrix/indices';
import { computeHypergeometricTail } from '../../metrics/distributions';
import {
  computeClusteredInterval,
  sumValues,
  countByGroup,
  computeWilsonInterval,
  type Interval,
} from '../../metrics/interval';
import {
  createClusteredScoreTest,
  assignStrata,
  type SliceGroupCounts,
} from './clustered-score-test';

/** The rows that have one value of a dimension. */
export interface Cell {
  code: number;
  rows: Int32Array;
  errorCount: number;
}

/** Compares the error rate of a slice, made of one or more cells, with that of the other rows. */
export interface SliceSignificanceTest {
  /**
   * Computes the one-sided p-value for a higher error rate, before correction for multiple
   * comparisons.
   */
  computePValue(cells: Cell[]): number;
  computeInterval(cells: Cell[]): Interval | null;
}

export function summarizeCells(cells: Cell[]): {
  itemCount: number;
  errorCount: number;
  errorRate: number;
} {
  const itemCount = sumValues(cells.map(({ rows }) => rows.length));
  const errorCount = sumValues(cells.map((cell) => cell.errorCount));
  return { itemCount, errorCount, errorRate: errorCount / itemCount };
}

/**
 * Creates a test for independent items, using Fisher's exact test and the Wilson interval.
 * @param errorMask 1 for each misclassified row and 0 otherwise.
 */
export function createItemLevelTest(errorMask: Uint8Array): SliceSignificanceTest {
  const totalErrorCount = sumValues(errorMask);
  return {
    computePValue(cells) {
      const { itemCount, errorCount, errorRate } = summarizeCells(cells);
      const isWorse = errorRate > totalErrorCount / errorMask.length;
      return isWorse
        ? computeHypergeometricTail(errorCount, itemCount, totalErrorCount, errorMask.length)
        : 1;
    },
    computeInterval(cells) {
      const { itemCount, errorRate } = summarizeCells(cells);
      return computeWilsonInterval(errorRate, itemCount);
    },
  };
}

/**
 * Creates a test for grouped items. Its p-value is the larger of the item-level and clustered
 * p-values.
 */
export function createGroupLevelTest(
  errorMask: Uint8Array,
  groups: Int32Array,
  labels: Int32Array,
): SliceSignificanceTest {
  const itemLevelTest = createItemLevelTest(errorMask);
  const computeClusteredPValue = createClusteredScoreTest(
    countByGroup(errorMask, groups),
    assignStrata(groups, labels),
  );
  const sizes = new Int32Array(getCodeCount(groups));
  const errorCounts = new Int32Array(sizes.length);

  // Runs in time proportional to the slice size, regardless of the group count.
  function countSliceByGroup(cells: Cell[]): SliceGroupCounts {
    const intersectedGroups: number[] = [];
    for (const { rows } of cells) {
      for (let index = 0; index < rows.length; index++) {
        const group = groups[rows[index]];
        if (sizes[group]++ === 0) intersectedGroups.push(group);
        errorCounts[group] += errorMask[rows[index]];
      }
    }
    const sliceGroups = Int32Array.from(intersectedGroups);
    const counts: SliceGroupCounts = {
      groups: sliceGroups,
      sizes: gatherValues(sizes, sliceGroups),
      successCounts: gatherValues(errorCounts, sliceGroups),
    };
    for (const group of intersectedGroups) sizes[group] = errorCounts[group] = 0;
    return counts;
  }

  return {
    computePValue(cells) {
      const exactPValue = itemLevelTest.computePValue(cells);
      return exactPValue === 1
        ? 1
        : Math.max(exactPValue, computeClusteredPValue(countSliceByGroup(cells)));
    },
    computeInterval: (cells) => computeClusteredInterval(countSliceByGroup(cells)),
  };
}
