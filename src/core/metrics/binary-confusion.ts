import { sumByLabel, sumByPrediction, divideOrNull, type ConfusionMatrix } from './confusion';
import { sumValues } from './interval';

/** One-vs-rest counts: true positives, false positives, false negatives and true negatives. */
export interface BinaryConfusionCounts {
  tp: number;
  fp: number;
  fn: number;
  tn: number;
}

export const BINARY_OUTCOMES = ['tp', 'fp', 'fn', 'tn'] as const;
export const RATES = ['precision', 'recall', 'specificity'] as const;

export type BinaryOutcome = keyof BinaryConfusionCounts;
export type Rate = (typeof RATES)[number];

/** Each rate is correct / (correct + incorrect). Recall is also called sensitivity. */
export const OUTCOMES_BY_RATE: Record<Rate, [right: BinaryOutcome, wrong: BinaryOutcome]> = {
  precision: ['tp', 'fp'],
  recall: ['tp', 'fn'],
  specificity: ['tn', 'fp'],
};

export function computeRate(counts: BinaryConfusionCounts, rate: Rate): number | null {
  const [correctOutcome, incorrectOutcome] = OUTCOMES_BY_RATE[rate];
  return divideOrNull(counts[correctOutcome], counts[correctOutcome] + counts[incorrectOutcome]);
}

export function getBinaryOutcome(isPositive: boolean, isPredictedPositive: boolean): BinaryOutcome {
  if (isPositive) return isPredictedPositive ? 'tp' : 'fn';
  return isPredictedPositive ? 'fp' : 'tn';
}

export function computeOneVsRestCounts(confusion: ConfusionMatrix): BinaryConfusionCounts[] {
  const supports = sumByLabel(confusion);
  const predictionCounts = sumByPrediction(confusion);
  const total = sumValues(supports);
  return confusion.map((row, index) => {
    const tp = row[index];
    const fp = predictionCounts[index] - tp;
    return { tp, fp, fn: supports[index] - tp, tn: total - supports[index] - fp };
  });
}
