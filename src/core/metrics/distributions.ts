const MIN_STIRLING_ARGUMENT = 15;
const TOLERANCE = 1e-15;
const MIN_DENOMINATOR = 1e-300;

/** Returns P(T > value) for Student's t distribution. */
export function computeStudentSurvival(value: number, degreesOfFreedom: number): number {
  const tailProbability =
    computeIncompleteBeta(
      degreesOfFreedom / (degreesOfFreedom + value ** 2),
      degreesOfFreedom / 2,
      0.5,
    ) / 2;
  return value > 0 ? tailProbability : 1 - tailProbability;
}

/**
 * Returns the t for which P(T > t) = `tailProbability`, by bisection. `tailProbability` must be
 * below 0.5.
 */
export function computeStudentInverseSurvival(
  tailProbability: number,
  degreesOfFreedom: number,
): number {
  let [low, high] = [0, 1];
  while (computeStudentSurvival(high, degreesOfFreedom) > tailProbability) high *= 2;
  while (high - low > 1e-9 * high) {
    const middle = (low + high) / 2;
    if (computeStudentSurvival(middle, degreesOfFreedom) > tailProbability) low = middle;
    else high = middle;
  }
  return high;
}

/** Returns P(X ≤ successCount) for X ~ Binomial(trialCount, 0.5). */
export function computeBinomialCdf(successCount: number, trialCount: number): number {
  return successCount >= trialCount
    ? 1
    : computeIncompleteBeta(0.5, trialCount - successCount, successCount + 1);
}

/**
 * Returns P(X ≥ observedCount) for X ~ Hypergeometric(populationSize, successCount, drawCount), the
 * p-value of the one-sided Fisher's exact test.
 * @param observedCount Must exceed the expected value, so that the terms decrease.
 */
export function computeHypergeometricTail(
  observedCount: number,
  drawCount: number,
  successCount: number,
  populationSize: number,
): number {
  const failureCount = populationSize - successCount;
  let term = Math.exp(
    logBinomial(successCount, observedCount) +
      logBinomial(failureCount, drawCount - observedCount) -
      logBinomial(populationSize, drawCount),
  );
  let sum = 0;
  for (let count = observedCount; term > sum * TOLERANCE; count++) {
    sum += term;
    term *=
      ((successCount - count) * (drawCount - count)) /
      ((count + 1) * (failureCount - drawCount + count + 1));
  }
  return Math.min(1, sum);
}

/** Returns the natural logarithm of the binomial coefficient. */
export function logBinomial(populationSize: number, sampleSize: number): number {
  return (
    logGamma(populationSize + 1) -
    logGamma(sampleSize + 1) -
    logGamma(populationSize - sampleSize + 1)
  );
}

/** Evaluates Stirling's series (DLMF 5.11.1), after shifting small x by Γ(x) = Γ(x + 1) / x. */
function logGamma(x: number): number {
  if (x < MIN_STIRLING_ARGUMENT) return logGamma(x + 1) - Math.log(x);
  const series = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

/**
 * Evaluates the regularized I_x(a, b) from the continued fraction DLMF 8.17.22, by Lentz's method.
 */
function computeIncompleteBeta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - computeIncompleteBeta(1 - x, b, a);
  let fraction = 1;
  let numeratorRatio = 1;
  let denominatorRatio = 0;
  let change = 0;
  for (let step = 1; Math.abs(change - 1) > TOLERANCE; step++) {
    const half = step >> 1;
    const factor = step % 2 === 0 ? half * (b - half) : -(a + half) * (a + b + half);
    const term = (factor * x) / ((a + step - 1) * (a + step));
    denominatorRatio = 1 / (1 + term * denominatorRatio || MIN_DENOMINATOR);
    numeratorRatio = 1 + term / numeratorRatio || MIN_DENOMINATOR;
    change = numeratorRatio * denominatorRatio;
    fraction *= change;
  }
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * fraction);
}
