import { countByCode } from '../../math/matrix/indices';
import { computeClassWeights, type ClassWeighting } from '../class-weights';
import type { BinaryProblem, TrainingSet } from '../classifier';

/** The targets of one linear model to fit. */
export interface LinearProblem {
  /**
   * The sample weight of each class, [classCount]. It is 0 for an unused class and, in a binary
   * problem, negative for a negative class.
   */
  targets: Float32Array;
  /** The number of rows with a nonzero target. */
  rowCount: number;
}

export const TWO_CLASS_PROBLEM: BinaryProblem = { negative: [0], positive: [1] };

export function createMulticlassProblem(
  data: TrainingSet,
  weighting: ClassWeighting,
): LinearProblem {
  const weights = computeClassWeights(countByCode(data.labels, data.classes.length), weighting);
  return { targets: Float32Array.from(weights), rowCount: data.labels.length };
}

export function createBinaryProblems(
  data: TrainingSet,
  classSplits: BinaryProblem[],
  weighting: ClassWeighting,
): LinearProblem[] {
  const counts = countByCode(data.labels, data.classes.length);
  const countRows = (classGroup: number[]): number =>
    classGroup.reduce((sum, label) => sum + counts[label], 0);
  return classSplits.map(({ negative, positive }) => {
    const sizes = [countRows(negative), countRows(positive)];
    const weights = computeClassWeights(sizes, weighting);
    const targets = new Float32Array(counts.length);
    for (const label of negative) targets[label] = -weights[0];
    for (const label of positive) targets[label] = weights[1];
    return { targets, rowCount: sizes[0] + sizes[1] };
  });
}
