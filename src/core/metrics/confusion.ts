/** Counts of shape [classCount, classCount], indexed by label and then by predicted class. */
export type ConfusionMatrix = number[][];

export type ConfusionView = 'errors' | 'byLabel' | 'byPrediction' | 'counts';

/** Rates computed from fewer items than this are unreliable. */
export const MIN_RELIABLE_SUPPORT = 10;

export interface ConfusedPair {
  label: number;
  predicted: number;
  count: number;
  /** `count` as a fraction of the label's support. */
  rate: number;
  /**
   * Ranking weight: `rate`, reduced for a label with low support so that one error does not rank
   * first.
   */
  weight: number;
}

export function computeConfusionMatrix(
  labels: Int32Array,
  predicted: Int32Array,
  classCount: number,
): ConfusionMatrix {
  const counts = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  for (let row = 0; row < labels.length; row++) counts[labels[row]][predicted[row]]++;
  return counts;
}

export function sumByLabel(confusion: ConfusionMatrix): number[] {
  return confusion.map((row) => row.reduce((sum, count) => sum + count, 0));
}

export function sumByPrediction(confusion: ConfusionMatrix): number[] {
  const totals = confusion.map(() => 0);
  for (const row of confusion) row.forEach((count, predicted) => (totals[predicted] += count));
  return totals;
}

/** Returns numerator / denominator, or null if `denominator` is 0. */
export function divideOrNull(numerator: number, denominator: number): number | null {
  return denominator === 0 ? null : numerator / denominator;
}

/**
 * Normalizes `confusion` for display. The `errors` view divides each row by its total and zeroes
 * the diagonal. Cells whose total is 0 are null.
 */
export function normalizeConfusion(
  confusion: ConfusionMatrix,
  view: ConfusionView,
): (number | null)[][] {
  if (view === 'counts') return confusion;
  const isByPrediction = view === 'byPrediction';
  const totals = isByPrediction ? sumByPrediction(confusion) : sumByLabel(confusion);
  return confusion.map((row, label) =>
    row.map((count, predicted) =>
      divideOrNull(
        view === 'errors' && label === predicted ? 0 : count,
        totals[isByPrediction ? predicted : label],
      ),
    ),
  );
}

/** Returns the nonzero off-diagonal cells, by descending weight. */
export function findConfusedPairs(confusion: ConfusionMatrix): ConfusedPair[] {
  const totals = sumByLabel(confusion);
  const pairs: ConfusedPair[] = [];
  confusion.forEach((row, label) =>
    row.forEach((count, predicted) => {
      if (count > 0 && label !== predicted) {
        const weight = count / Math.max(totals[label], MIN_RELIABLE_SUPPORT);
        pairs.push({ label, predicted, count, rate: count / totals[label], weight });
      }
    }),
  );
  return pairs.sort((a, b) => b.weight - a.weight || b.count - a.count || b.rate - a.rate);
}
