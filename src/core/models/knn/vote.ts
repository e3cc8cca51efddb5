export interface VotingConfig {
  labels: Int32Array;
  classWeights: number[];
  /** Whether a neighbor's weight is multiplied by 1 / distance. */
  isDistanceWeighted: boolean;
}

export interface WeightedNeighbor {
  /** The row index in the training set. */
  row: number;
  label: number;
  distance: number;
  weight: number;
}

export interface VoteResult {
  /** Sorted by ascending distance. */
  neighbors: WeightedNeighbor[];
  /** The fraction of the total weight for each class, [classCount]. */
  probabilities: Float64Array;
  predictedClass: number;
  /** The classes tied for the highest probability, predicted class first. Empty without a tie. */
  tiedClasses: { label: number; totalDistance: number }[];
}

/**
 * Counts the weighted votes of a query's neighbors. A tie goes to the class with the smaller total
 * distance, then to the class of the nearest neighbor.
 *
 * @param rows Training row indices, [k], sorted by ascending distance.
 * @param distances The matching distances, [k].
 */
export function countVotes(
  { labels, classWeights, isDistanceWeighted }: VotingConfig,
  rows: Int32Array,
  distances: Float64Array,
): VoteResult {
  const weights = new Float64Array(classWeights.length);
  const totalDistances = new Map<number, number>();
  let totalWeight = 0;
  const neighbors = Array.from(rows, (row, index): WeightedNeighbor => {
    const label = labels[row];
    const distance = distances[index];
    const weight =
      classWeights[label] *
      (isDistanceWeighted ? computeDistanceWeight(distance, distances[0]) : 1);
    weights[label] += weight;
    totalWeight += weight;
    totalDistances.set(label, (totalDistances.get(label) ?? 0) + distance);
    return { row, label, distance, weight };
  });
  const probabilities = weights.map((weight) => weight / totalWeight);
  const maxProbability = Math.max(...neighbors.map(({ label }) => probabilities[label]));
  const topClasses = Array.from(totalDistances, ([label, totalDistance]) => ({
    label,
    totalDistance,
  }))
    .filter(({ label }) => probabilities[label] === maxProbability)
    .sort((a, b) => a.totalDistance - b.totalDistance);
  return {
    neighbors,
    probabilities,
    predictedClass: topClasses[0].label,
    tiedClasses: topClasses.length > 1 ? topClasses : [],
  };
}

/** Returns 1 / distance. If any neighbor is at distance 0, only such neighbors have weight. */
function computeDistanceWeight(distance: number, minDistance: number): number {
  return minDistance === 0 ? Number(distance === 0) : 1 / distance;
}
