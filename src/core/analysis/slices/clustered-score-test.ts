import { countByCode, getCodeCount } from '../../math/matrix/indices';
import { computeStudentSurvival } from '../../metrics/distributions';
import { sumValues, type GroupCounts } from '../../metrics/interval';

/** A slice's item and error counts in each group that it intersects, parallel to `groups`. */
export interface SliceGroupCounts extends GroupCounts {
  groups: Int32Array;
}

/**
 * Creates a one-sided score test for excess errors in a slice, with groups as the independent
 * units. The statistic is T = Σ (in slice − slice fraction) · (error − error rate). Its variance is
 * the larger of two estimates: the empirical within-stratum variance, which is valid for any
 * dependence within a group, and the variance under exchangeable correlation, for when there are
 * few groups.
 * @param strata Stratum of each group, from `assignStrata`.
 * @returns A function that computes a slice's p-value.
 */
export function createClusteredScoreTest(
  { sizes, successCounts: errorCounts }: GroupCounts,
  strata: Int32Array,
): (slice: SliceGroupCounts) => number {
  const rowCount = sumValues(sizes);
  const errorRate = sumValues(errorCounts) / rowCount;
  const itemVariance = errorRate * (1 - errorRate);
  const residuals = Float64Array.from(
    sizes,
    (size, group) => errorCounts[group] - size * errorRate,
  );
  const squaredResiduals = residuals.reduce((sum, residual) => sum + residual ** 2, 0);
  const squaredSizes = sizes.reduce((sum, size) => sum + size ** 2, 0);
  const covariance =
    squaredSizes > rowCount
      ? Math.max(0, (squaredResiduals - rowCount * itemVariance) / (squaredSizes - rowCount))
      : 0;
  const groupCounts = countByCode(strata, getCodeCount(strata));
  const degreesOfFreedom = sumValues(groupCounts) - groupCounts.length;
  const stratumResiduals = new Float64Array(groupCounts.length);
  strata.forEach((stratum, group) => {
    if (stratum >= 0) stratumResiduals[stratum] += residuals[group];
  });

  return (slice) => {
    if (degreesOfFreedom < 1) return 1;
    const sliceFraction = sumValues(slice.sizes) / rowCount;
    // Initialize the sums as if the slice intersected no group, then correct them for those it
    // does.
    const scores = stratumResiduals.map((residual) => -sliceFraction * residual);
    let squaredScores = sliceFraction ** 2 * squaredResiduals;
    let squaredImbalances = sliceFraction ** 2 * squaredSizes;
    slice.groups.forEach((group, index) => {
      const size = slice.sizes[index];
      const residual = slice.successCounts[index] - size * errorRate;
      scores[strata[group]] += residual;
      squaredScores += residual * (residual - 2 * sliceFraction * residuals[group]);
      squaredImbalances += size * (size - 2 * sliceFraction * sizes[group]);
    });
    const empiricalVariance =
      squaredScores - sumValues(scores.map((score, index) => score ** 2 / groupCounts[index]));
    const exchangeableVariance =
      (itemVariance - covariance) * rowCount * sliceFraction * (1 - sliceFraction) +
      covariance * squaredImbalances;
    const variance =
      (Math.max(empiricalVariance, exchangeableVariance) * sumValues(groupCounts)) /
      degreesOfFreedom;
    return variance > 0
      ? computeStudentSurvival(sumValues(scores) / Math.sqrt(variance), degreesOfFreedom)
      : 1;
  };
}

/**
 * Returns each group's stratum, or −1 for an empty group. The class distribution is fixed rather
 * than sampled, so single-class groups are stratified by class, if that class has enough of them.
 */
export function assignStrata(groups: Int32Array, labels: Int32Array): Int32Array {
  const [emptyCode, mixedCode, minGroupCount] = [-1, getCodeCount(labels), 5];
  const classByGroup = new Int32Array(getCodeCount(groups)).fill(emptyCode);
  groups.forEach((group, row) => {
    const isPure = classByGroup[group] === emptyCode || classByGroup[group] === labels[row];
    classByGroup[group] = isPure ? labels[row] : mixedCode;
  });
  const groupCounts = countByCode(classByGroup, mixedCode + 1);
  const strata = new Map<number, number>();
  return classByGroup.map((groupClass) => {
    if (groupClass === emptyCode) return emptyCode;
    const stratumClass = groupCounts[groupClass] < minGroupCount ? mixedCode : groupClass;
    if (!strata.has(stratumClass)) strata.set(stratumClass, strata.size);
    return strata.get(stratumClass) ?? emptyCode;
  });
}
