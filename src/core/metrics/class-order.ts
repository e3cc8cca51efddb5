/** A weighted edge from a true class to a class that it is confused with. */
export interface ConfusionEdge {
  label: number;
  predicted: number;
  weight: number;
}

/**
 * About the number of classes visible in a heatmap. Without a limit, weak edges would chain all
 * classes into one cluster.
 */
const MAX_CLUSTER_SIZE = 12;
/** Relative to the heaviest edge. Weaker edges would only add blank cells to the view. */
const MIN_RELATIVE_WEIGHT = 0.1;

/**
 * Returns class indices ordered so that confused classes are adjacent, with the most confused
 * cluster first. Merges clusters by single linkage, in descending edge weight.
 */
export function orderClassesByClustering(classCount: number, edges: ConfusionEdge[]): number[] {
  const errorEdges = edges.filter(
    ({ label, predicted, weight }) => label !== predicted && weight > 0,
  );
  const totals = new Float64Array(classCount);
  for (const { label, weight } of errorEdges) totals[label] += weight;
  const clusterByClass = Array.from({ length: classCount }, (_, index) => [index]);
  for (const { label, predicted, weight } of errorEdges.sort((a, b) => b.weight - a.weight)) {
    if (weight < MIN_RELATIVE_WEIGHT * errorEdges[0].weight) break;
    const [labelCluster, predictedCluster] = [clusterByClass[label], clusterByClass[predicted]];
    if (
      labelCluster === predictedCluster ||
      labelCluster.length + predictedCluster.length > MAX_CLUSTER_SIZE
    )
      continue;
    // Orient both clusters so that the edge's two classes end up close together.
    if (labelCluster.indexOf(label) < labelCluster.length / 2) labelCluster.reverse();
    if (predictedCluster.indexOf(predicted) >= predictedCluster.length / 2)
      predictedCluster.reverse();
    labelCluster.push(...predictedCluster);
    for (const member of predictedCluster) clusterByClass[member] = labelCluster;
  }
  return [...new Set(clusterByClass)]
    .map((members) => ({
      members,
      maxErrorWeight: Math.max(...members.map((member) => totals[member])),
    }))
    .sort((a, b) => b.maxErrorWeight - a.maxErrorWeight)
    .flatMap(({ members }) => members);
}
