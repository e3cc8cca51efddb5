import { formatPercent, formatPlural } from '../util/text';
import type { Comparison } from '../metrics/comparison';
import type { Interval } from '../metrics/interval';
import { SIGNIFICANCE_LEVEL, type SliceAnalysis } from '../analysis/slices/discovery';

const MIN_P_VALUE = 1e-300;

export function formatInterval(interval: Interval | null): string {
  return interval?.map((bound) => formatPercent(bound, 1)).join(' to ') ?? '–';
}

export function formatPValue(pValue: number): string {
  if (pValue < MIN_P_VALUE) return `< ${MIN_P_VALUE}`;
  return pValue < 0.001 ? pValue.toExponential(0) : pValue.toPrecision(2);
}

export function describeSliceSearch({ findings, groupField }: SliceAnalysis): string {
  const { length: findingCount } = findings;
  const subject =
    findingCount === 0 ? 'No slice is' : formatPlural(findingCount, 'slice is', 'slices are');
  const groupClause =
    groupField === null ? '' : ` and for items of one ${groupField} failing together`;
  return `${subject} worse than chance explains, allowing for the search${groupClause}.`;
}

/** States whether the difference between two runs is statistically significant. */
export function describeSignificance(comparison: Comparison, laterRunName: string): string {
  const { fixed: fixedCount, broken: brokenCount, pValue } = comparison;
  if (pValue > SIGNIFICANCE_LEVEL) return 'The difference could be chance.';
  return `${laterRunName} is ${fixedCount > brokenCount ? 'better' : 'worse'} by more than chance.`;
}

export function describeTest({ test, groupField, pValue }: Comparison): string {
  const name = test === 'mcnemar' ? 'McNemar’s exact test' : `Permutation test by ${groupField}`;
  return `${name}: p ${pValue < MIN_P_VALUE ? '' : '= '}${formatPValue(pValue)}.`;
}

export function describeExcludedItems({ comparedCount, leftOut }: Comparison): string {
  const reasons = [
    [leftOut.onlyBefore + leftOut.onlyAfter, 'that only one run scored'] as const,
    [leftOut.labelsDiffer, 'that the runs put in different classes'] as const,
  ]
    .filter(([count]) => count > 0)
    .map(([count, reason]) => `${formatPlural(count, 'item')} ${reason}`);
  const exclusionText = reasons.length > 0 ? ` Left out: ${reasons.join(', and ')}.` : '';
  return `Compared on ${formatPlural(comparedCount, 'item')}, against the current labels.${exclusionText}`;
}
