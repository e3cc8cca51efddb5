import { computeBinomialCdf, computeStudentSurvival } from './distributions';
import { sumValues } from './interval';

/**
 * Above this many additions, the permutation distribution is replaced by its asymptotic
 * approximation.
 */
const MAX_EXACT_TEST_OPS = 100_000_000;

/**
 * Computes the two-sided p-value of McNemar's exact test. Under the null hypothesis, a changed
 * prediction is equally likely to be fixed or broken.
 */
export function computeMcNemarPValue(fixedCount: number, brokenCount: number): number {
  return Math.min(
    1,
    2 * computeBinomialCdf(Math.min(fixedCount, brokenCount), fixedCount + brokenCount),
  );
}

/**
 * Computes the two-sided p-value of a sign-flip permutation test over groups. It covers all sign
 * assignments by convolving the distribution of the sum over one sign.
 * @param gains Fixed minus broken count of each group.
 */
export function computeSignFlipPValue(gains: Int32Array): number {
  const magnitudes = gains.filter((gain) => gain !== 0).map(Math.abs);
  const netGain = Math.abs(sumValues(gains));
  if (netGain === 0) return 1;
  const smallerSignSum = (sumValues(magnitudes) - netGain) / 2;
  if (magnitudes.length * smallerSignSum > MAX_EXACT_TEST_OPS) {
    const standardDeviation = Math.sqrt(
      magnitudes.reduce((sum, magnitude) => sum + magnitude ** 2, 0),
    );
    return Math.min(
      1,
      2 * computeStudentSurvival((netGain - 1) / standardDeviation, magnitudes.length),
    );
  }
  const probabilities = new Float64Array(smallerSignSum + 1);
  probabilities[0] = 1;
  for (const magnitude of magnitudes) {
    for (let total = smallerSignSum; total >= 0; total--) {
      probabilities[total] =
        (probabilities[total] + (total >= magnitude ? probabilities[total - magnitude] : 0)) / 2;
    }
  }
  return Math.min(1, 2 * sumValues(probabilities));
}
