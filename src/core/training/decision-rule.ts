import type { BalancedRule, ScoreKind } from '../data/predictions';
import { formatPercent } from '../util/text';
import type { RunDecision } from '../metrics/margin';
import type { TaskConfig } from './run-config';
import { findPositiveClass } from './threshold';

export type DecidedRun = RunDecision & { classes: string[] };
type ThresholdOptions = Pick<TaskConfig, 'threshold' | 'positive'>;

/**
 * Resolves a new run's decision rule. A `threshold` overrides `modelRule`, the fitted model's rule.
 */
export function resolveDecision(
  classes: string[],
  { threshold, positive }: ThresholdOptions,
  modelRule: BalancedRule | null = null,
): RunDecision {
  const positiveClassIndex = classes.length === 2 ? findPositiveClass(classes, positive) : null;
  return {
    positiveClass: positiveClassIndex === null ? null : classes[positiveClassIndex],
    decisionRule: threshold === undefined ? modelRule : { kind: 'threshold', threshold },
  };
}

/** Describes the decision rule for display, or returns null if the run has none. */
export function describeDecisionRule(run: DecidedRun): string | null {
  const { classes, positiveClass, decisionRule: rule } = run;
  if (!rule) return null;
  if (rule.kind === 'threshold') {
    return `Threshold. Predicts "${positiveClass}" from a score of ${rule.threshold} up.`;
  }
  const summary =
    'Balanced. Predicts as if all classes were equally common, so a rare class can be predicted ' +
    'without being the most probable.';
  if (!rule.priors || classes.length !== 2) return summary;
  const minorityClass = Number(rule.priors[1] < rule.priors[0]);
  const cutoff = formatPercent(
    rule.priors[minorityClass],
    rule.priors[minorityClass] < 0.01 ? 2 : 1,
  );
  return `${summary} "${classes[minorityClass]}" is predicted from a probability of about ${cutoff} up.`;
}

/** Returns one line each for the positive class and the decision rule, if the run has them. */
export function describeDecision(run: DecidedRun): string[] {
  const rule = describeDecisionRule(run);
  return [
    ...(run.positiveClass === null ? [] : [`Positive class: ${run.positiveClass}`]),
    ...(rule ? [`Decision rule: ${rule}`] : []),
  ];
}

/**
 * Returns the threshold on the scores of class `classIndex` that reproduces the run's predictions. With
 * more than two classes none exists, and this returns the rule's one-vs-rest equivalent.
 *
 * @param prevalence The fraction of items in the class, used if a balanced rule has no priors.
 */
export function getOperatingThreshold(
  run: DecidedRun & { scoreKind: ScoreKind },
  classIndex: number,
  prevalence: number,
): number {
  const { classes, positiveClass, decisionRule: rule } = run;
  const midpoint = run.scoreKind === 'probability' ? 0.5 : 0;
  if (!rule) return midpoint;
  if (rule.kind === 'balanced')
    return Number((rule.priors?.[classIndex] ?? prevalence).toPrecision(4));
  if (classes[classIndex] === positiveClass) return rule.threshold;
  return Number((2 * midpoint - rule.threshold).toPrecision(12));
}
