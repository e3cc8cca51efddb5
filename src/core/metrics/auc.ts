import { groupIndicesByCode } from '../math/matrix/indices';

/** Ascending scores, with an index of equal-width buckets that narrows each binary search. */
class SortedScores {
  readonly minScore: number;
  private readonly bucketsPerUnit: number;
  /** For each bucket, the number of scores in earlier buckets. */
  private readonly starts: Int32Array;

  constructor(readonly scores: Float64Array) {
    const { length } = scores;
    this.minScore = length > 0 ? scores[0] : Infinity;
    this.bucketsPerUnit = length / (scores[length - 1] - scores[0]);
    this.starts = new Int32Array(length + 2);
    for (let position = 0; position < length; position++)
      this.starts[this.getBucket(scores[position]) + 1]++;
    for (let bucket = 0; bucket <= length; bucket++) this.starts[bucket + 1] += this.starts[bucket];
  }

  /**
   * Counts the scores above `value`, with ties counting 0.5. `value` must be at least `minScore`.
   */
  countAbove(value: number): number {
    const { scores, starts } = this;
    const bucket = this.getBucket(value);
    const end = starts[bucket + 1];
    const belowCount = this.bisect(starts[bucket], end, value, false);
    const isTied = belowCount < end && scores[belowCount] === value;
    return (
      scores.length -
      (isTied ? (belowCount + this.bisect(belowCount, end, value, true)) / 2 : belowCount)
    );
  }

  private getBucket(value: number): number {
    // All-equal or infinite scores give NaN, which `| 0` maps to the first bucket.
    return Math.min((value - this.minScore) * this.bucketsPerUnit, this.scores.length) | 0;
  }

  private bisect(low: number, high: number, value: number, skipTies: boolean): number {
    while (low < high) {
      const middle = (low + high) >>> 1;
      const score = this.scores[middle];
      if (score < value || (skipTies && score === value)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/**
 * Computes each class's one-vs-rest ROC AUC: the probability that a positive outscores a negative,
 * with ties counting 0.5.
 * @param labels Class indices, of shape [rowCount].
 * @param values Row-major scores, of shape [rowCount, classCount].
 * @returns One AUC per class; null if the class has no positives or no negatives.
 */
export function computeAucByClass(
  labels: Int32Array,
  values: Float64Array,
  classCount: number,
): (number | null)[] {
  const positives = groupIndicesByCode(labels, classCount).map((rows, classIndex) => {
    const scores = new Float64Array(rows.length);
    for (let position = 0; position < rows.length; position++)
      scores[position] = values[rows[position] * classCount + classIndex];
    return new SortedScores(scores.sort());
  });
  // Most negatives score below every positive, and need no search.
  const minScores = Float64Array.from(positives, ({ minScore }) => minScore);
  const positiveCounts = Int32Array.from(positives, ({ scores }) => scores.length);
  const concordantCounts = new Float64Array(classCount);
  for (let row = 0; row < labels.length; row++) {
    for (let classIndex = 0; classIndex < classCount; classIndex++) {
      if (classIndex === labels[row]) continue;
      const score = values[row * classCount + classIndex];
      concordantCounts[classIndex] +=
        score < minScores[classIndex]
          ? positiveCounts[classIndex]
          : positives[classIndex].countAbove(score);
    }
  }
  return Array.from(positiveCounts, (positiveCount, classIndex) => {
    const pairCount = positiveCount * (labels.length - positiveCount);
    return pairCount === 0 ? null : concordantCounts[classIndex] / pairCount;
  });
}
