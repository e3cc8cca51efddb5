import {
  getMaxOtherScore,
  getScore,
  getRowScores,
  type ScoredPredictions,
  type BalancedRule,
} from '../data/predictions';
import { countByCode } from '../math/matrix/indices';

/** A rule under which the predicted class need not have the highest score. */
export type DecisionRule = BalancedRule | { kind: 'threshold'; threshold: number };

/** The rule by which a run converts scores to predictions. */
export interface RunDecision {
  /** Null unless there are two classes, and an option or their names identify the positive one. */
  positiveClass: string | null;
  /** Null if the highest score is predicted, or an external file states the prediction. */
  decisionRule: DecisionRule | null;
}

/**
 * Returns a function that computes a row's margin: its distance from the decision boundary under
 * the run's rule.
 */
export function createMarginMeasure(
  predictions: ScoredPredictions & Partial<RunDecision>,
): (row: number) => number {
  const { classes, labels, predicted, positiveClass, decisionRule: rule } = predictions;
  if (rule?.kind === 'threshold' && positiveClass) {
    const positiveClassIndex = classes.indexOf(positiveClass);
    return (row) => Math.abs(getScore(predictions, row, positiveClassIndex) - rule.threshold);
  }
  if (rule?.kind !== 'balanced' || predictions.kind !== 'probability') {
    return (row) =>
      getScore(predictions, row, predicted[row]) -
      getMaxOtherScore(predictions, row, predicted[row]);
  }
  const priors = rule.priors ?? countByCode(labels, classes.length);
  return (row) => {
    const values = getRowScores(predictions, row).map(
      (score, index) => priors[index] && score / priors[index],
    );
    const margin =
      values[predicted[row]] - getMaxOtherScore({ classes, values }, 0, predicted[row]);
    return margin / values.reduce((sum, ratio) => sum + ratio);
  };
}
