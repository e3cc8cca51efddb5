const MAX_ITERATIONS = 50;

/**
 * Splits two or more samples into two clusters with Lloyd's k-means. It is initialized with two
 * distant points, so it needs no seed. The first cluster contains the first sample.
 */
export function clusterTwoMeans<Sample extends { point: Float64Array }>(
  samples: Sample[],
): Sample[][] {
  const farthestPoint = findFarthestPoint(samples, computeCentroid(samples));
  let centers = [farthestPoint, findFarthestPoint(samples, farthestPoint)];
  // The fallback for identical points is a split into halves.
  let assignments = samples.map((_, index) => Number(index >= samples.length / 2));
  const getClusters = (): Sample[][] =>
    [assignments[0], 1 - assignments[0]].map((cluster) =>
      samples.filter((_, index) => assignments[index] === cluster),
    );
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const nextAssignments = samples.map(({ point }) =>
      Number(computeSquaredDistance(point, centers[1]) < computeSquaredDistance(point, centers[0])),
    );
    const hasConverged =
      iteration > 0 && nextAssignments.every((cluster, index) => cluster === assignments[index]);
    if (hasConverged || new Set(nextAssignments).size < 2) break;
    assignments = nextAssignments;
    centers = [0, 1].map((cluster) =>
      computeCentroid(samples.filter((_, index) => assignments[index] === cluster)),
    );
  }
  return getClusters();
}

export function computeCentroid(samples: { point: Float64Array }[]): Float64Array {
  const mean = new Float64Array(samples[0].point.length);
  for (const { point } of samples) {
    for (let index = 0; index < mean.length; index++) mean[index] += point[index] / samples.length;
  }
  return mean;
}

function findFarthestPoint(samples: { point: Float64Array }[], origin: Float64Array): Float64Array {
  const distances = samples.map(({ point }) => computeSquaredDistance(point, origin));
  return samples[distances.indexOf(Math.max(...distances))].point;
}

function computeSquaredDistance(from: Float64Array, to: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < from.length; index++) sum += (from[index] - to[index]) ** 2;
  return sum;
}
