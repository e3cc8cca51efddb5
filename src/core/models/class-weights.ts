import { z } from 'zod';
import { countByCode } from '../math/matrix/indices';
import type { TrainingSet } from './classifier';

export const classWeightsOption = z
  .enum(['equal', 'balanced'])
  .default('equal')
  .describe(
    'Class weighting: the same weight for every item (equal) or for every class (balanced)',
  );

export type ClassWeighting = z.output<typeof classWeightsOption>;

/**
 * Computes the weight of a sample of each class, as scikit-learn's `class_weight` does.
 *
 * @param counts The class sizes, [classCount].
 * @returns Weights of shape [classCount], whose mean over all samples is 1.
 */
export function computeClassWeights(
  counts: ArrayLike<number>,
  weighting: ClassWeighting,
): number[] {
  const sizes = Array.from(counts);
  const meanSize = sizes.reduce((sum, size) => sum + size) / sizes.length;
  return sizes.map((size) => (weighting === 'balanced' ? meanSize / size : 1));
}

/**
 * Computes the priors, [classCount]: the class frequencies, or uniform if `weighting` is balanced.
 */
export function computeClassPriors(
  { labels, classes }: TrainingSet,
  weighting: ClassWeighting,
): Float64Array {
  return Float64Array.from(countByCode(labels, classes.length), (count) =>
    weighting === 'balanced' ? 1 / classes.length : count / labels.length,
  );
}
