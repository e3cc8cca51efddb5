import type { Neighbors } from '../../math/neighbors/nearest-neighbors';
import type { Random } from '../../math/random';

const NOISE_DIMENSION = 64;
/** The diffusion steps added at each scale. The first scale preserves small clusters. */
const DIFFUSION_STEPS = [20, 60];
const EMBEDDING_DIMENSION = NOISE_DIMENSION * DIFFUSION_STEPS.length;
const MAX_SELECTED_ROWS = 300;
/** Once every row has this cosine with a selected row, rounding errors would decide the rest. */
const SAME_CLUSTER_COSINE = 0.98;

/**
 * Returns row indices in an order that reaches every cluster early, however small it is. Noise that
 * is diffused over the neighbor graph becomes similar within a cluster and dissimilar between
 * clusters (Lin and Cohen, 2010). Farthest-first traversal then selects the rows.
 */
export function computeFarthestFirstOrder(
  { k, rows: neighborRows }: Neighbors,
  random: Random,
): Int32Array {
  const rowCount = neighborRows.length / k;
  let noise = Float32Array.from({ length: rowCount * NOISE_DIMENSION }, () => random.normal());
  const degrees = new Float32Array(rowCount).fill(k);
  for (const row of neighborRows) degrees[row]++;
  const embeddings = new Float32Array(rowCount * EMBEDDING_DIMENSION);
  for (const [scale, stepCount] of DIFFUSION_STEPS.entries()) {
    for (let step = 0; step < stepCount; step++)
      noise = diffuseOverGraph(noise, neighborRows, degrees);
    for (let row = 0; row < rowCount; row++) {
      const rowValues = noise.subarray(row * NOISE_DIMENSION, (row + 1) * NOISE_DIMENSION);
      const norm = Math.hypot(...rowValues);
      embeddings.set(
        rowValues.map((value) => value / norm),
        row * EMBEDDING_DIMENSION + scale * NOISE_DIMENSION,
      );
    }
  }

  const selectedRows = new Int32Array(Math.min(rowCount, MAX_SELECTED_ROWS));
  const maxSimilarity = new Float64Array(rowCount).fill(-Infinity);
  for (let selectedCount = 1; selectedCount < selectedRows.length; selectedCount++) {
    const lastRow = selectedRows[selectedCount - 1];
    maxSimilarity[lastRow] = Infinity;
    for (let row = 0; row < rowCount; row++) {
      let cosine = 0;
      for (let dim = 0; dim < EMBEDDING_DIMENSION; dim++) {
        cosine +=
          embeddings[row * EMBEDDING_DIMENSION + dim] *
          embeddings[lastRow * EMBEDDING_DIMENSION + dim];
      }
      maxSimilarity[row] = Math.max(maxSimilarity[row], cosine);
      if (maxSimilarity[row] < maxSimilarity[selectedRows[selectedCount]])
        selectedRows[selectedCount] = row;
    }
    if (maxSimilarity[selectedRows[selectedCount]] > SAME_CLUSTER_COSINE * DIFFUSION_STEPS.length)
      return selectedRows.slice(0, selectedCount);
  }
  return selectedRows;
}

/** Replaces each row by the mean of its neighbors, following edges in both directions. */
function diffuseOverGraph(
  embeddings: Float32Array,
  neighborRows: Int32Array,
  degrees: Float32Array,
): Float32Array<ArrayBuffer> {
  const diffusedEmbeddings = new Float32Array(embeddings.length);
  const k = neighborRows.length / degrees.length;
  for (let edgeIndex = 0; edgeIndex < neighborRows.length; edgeIndex++) {
    const sourceOffset = Math.floor(edgeIndex / k) * NOISE_DIMENSION;
    const targetOffset = neighborRows[edgeIndex] * NOISE_DIMENSION;
    for (let dim = 0; dim < NOISE_DIMENSION; dim++) {
      diffusedEmbeddings[sourceOffset + dim] += embeddings[targetOffset + dim];
      diffusedEmbeddings[targetOffset + dim] += embeddings[sourceOffset + dim];
    }
  }
  for (let row = 0, index = 0; row < degrees.length; row++) {
    for (let dim = 0; dim < NOISE_DIMENSION; dim++) diffusedEmbeddings[index++] /= degrees[row];
  }
  return diffusedEmbeddings;
}
