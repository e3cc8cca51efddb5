import { isImbalanced } from '../../metrics/classification';
import { gatherValues, countByCode } from '../../math/matrix/indices';
import { takeRows } from '../../math/matrix/matrix';
import type { Random } from '../../math/random';
import { computeClassWeights, type ClassWeighting } from '../class-weights';
import type { TrainingSet } from '../classifier';

/** Returns `balanced` if the class sizes are imbalanced, otherwise `equal`. */
export function selectClassWeighting(classSizes: Int32Array): ClassWeighting {
  return isImbalanced(classSizes) ? 'balanced' : 'equal';
}

/** Returns the subset at `rows`. The class list is unchanged, so a class may have no rows. */
export function takeTrainingRows(data: TrainingSet, rows: Int32Array): TrainingSet {
  return {
    features: takeRows(data.features, rows),
    labels: gatherValues(data.labels, rows),
    classes: data.classes,
    groups: data.groups && gatherValues(data.groups, rows),
    bulkAccepted: data.bulkAccepted && gatherValues(data.bulkAccepted, rows),
  };
}

/** Samples at most `size` rows. Balanced weighting oversamples rare classes. */
export function sampleTrainingSet(
  data: TrainingSet,
  size: number,
  weighting: ClassWeighting,
  random: Random,
): TrainingSet {
  const weights = computeSampleWeights(data.labels, data.classes.length, weighting);
  return takeTrainingRows(data, random.weightedSample(weights, size));
}

/** Computes sample weights, [rowCount], normalized to a mean of 1. */
export function computeSampleWeights(
  labels: Int32Array,
  classCount: number,
  weighting: ClassWeighting,
): Float64Array {
  const weightByClass = computeClassWeights(countByCode(labels, classCount), weighting);
  const weights = new Float64Array(labels.length).map((_, row) => weightByClass[labels[row]]);
  const mean = weights.reduce((sum, weight) => sum + weight, 0) / labels.length;
  return weights.map((weight) => weight / mean);
}
