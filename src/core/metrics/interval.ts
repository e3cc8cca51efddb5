import { getCodeCount } from '../math/matrix/indices';
import { computeStudentInverseSurvival } from './distributions';

const Z_95 = 1.959963984540054;

export type Interval = [number, number];

/** Row and success counts, of shape [groupCount], indexed by group code. */
export interface GroupCounts {
  sizes: Int32Array;
  successCounts: Int32Array;
}

export function countByGroup(successMask: Uint8Array, groups: Int32Array): GroupCounts {
  const groupCount = getCodeCount(groups);
  const counts: GroupCounts = {
    sizes: new Int32Array(groupCount),
    successCounts: new Int32Array(groupCount),
  };
  for (let row = 0; row < successMask.length; row++) {
    counts.sizes[groups[row]]++;
    counts.successCounts[groups[row]] += successMask[row];
  }
  return counts;
}

export function sumValues(counts: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < counts.length; index++) sum += counts[index];
  return sum;
}

/**
 * Computes a 95% confidence interval for a proportion.
 * @param successMask 1 for a success and 0 otherwise, of shape [rowCount].
 * @param groups Group code of each row, or null for independent rows.
 * @returns Null if there are no rows or only one group.
 */
export function computeProportionInterval(
  successMask: Uint8Array,
  groups: Int32Array | null,
): Interval | null {
  if (groups) return computeClusteredInterval(countByGroup(successMask, groups));
  return successMask.length > 0
    ? computeWilsonInterval(sumValues(successMask) / successMask.length, successMask.length)
    : null;
}

/** Computes the 95% Wilson score interval. `sampleSize` may be fractional. */
export function computeWilsonInterval(proportion: number, sampleSize: number): Interval {
  const zSquaredOverN = Z_95 ** 2 / sampleSize;
  const center = (proportion + zSquaredOverN / 2) / (1 + zSquaredOverN);
  const halfWidth =
    Math.sqrt(zSquaredOverN * proportion * (1 - proportion) + zSquaredOverN ** 2 / 4) /
    (1 + zSquaredOverN);
  return [Math.max(0, center - halfWidth), Math.min(1, center + halfWidth)];
}

/**
 * Recomputes a Wilson interval around `proportion`, with its effective sample size divided by
 * `varianceFactor`.
 */
export function inflateInterval(
  [low, high]: Interval,
  proportion: number,
  varianceFactor: number,
): Interval {
  const bound = proportion > 0.5 ? low : high;
  const effectiveSize = (Z_95 ** 2 * bound * (1 - bound)) / (proportion - bound) ** 2;
  return computeWilsonInterval(proportion, effectiveSize / varianceFactor);
}

/**
 * Computes a 95% Wilson interval for clustered rows. The effective sample size comes from the
 * between-group variance, with a Student's t correction for estimating that variance (Korn and
 * Graubard, 1998). It is never less than if each group were one observation.
 * @returns Null if fewer than two groups have rows.
 */
export function computeClusteredInterval({ sizes, successCounts }: GroupCounts): Interval | null {
  const rowCount = sumValues(sizes);
  const proportion = sumValues(successCounts) / rowCount;
  let groupCount = 0;
  let squaredWeights = 0;
  let variance = 0;
  sizes.forEach((size, group) => {
    const weight = size / rowCount;
    groupCount += Math.sign(size);
    squaredWeights += weight ** 2;
    variance += ((successCounts[group] - size * proportion) / rowCount) ** 2 / (1 - weight);
  });
  if (groupCount < 2) return null;
  const minEffectiveSize = 1 / squaredWeights;
  if (proportion === 0 || proportion === 1)
    return computeWilsonInterval(proportion, minEffectiveSize);
  // A small sample of groups can miss a rare group that fails entirely, so add the variance of one.
  const unobservedVariance = 1 / minEffectiveSize ** 2;
  const effectiveSize = Math.min(
    rowCount,
    1 / (variance / (proportion * (1 - proportion)) + unobservedVariance),
  );
  const studentCorrection =
    (Z_95 / computeStudentInverseSurvival(0.025, Math.max(1, minEffectiveSize - 1))) ** 2;
  return computeWilsonInterval(
    proportion,
    Math.max(minEffectiveSize, effectiveSize * studentCorrection),
  );
}
