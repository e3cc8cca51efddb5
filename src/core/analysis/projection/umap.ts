import { UMAP } from 'umap-js';
import type { ComputeContext } from '../../features/context';
import {
  createMatrixView,
  getRow,
  sliceRows,
  takeRows,
  type Matrix,
} from '../../math/matrix/matrix';
import { findNearestNeighbors, type Neighbors } from '../../math/neighbors/nearest-neighbors';
import { Random } from '../../math/random';

/**
 * UMAP is fitted on at most this many anchor rows, so its cost is independent of the dataset size.
 */
const MAX_ANCHORS = 4000;
const NEIGHBOR_COUNT = 15;
const MIN_DISTANCE = 0.3;
/** The budget of anchor count × epoch count. The epoch count is also limited by `MAX_EPOCHS`. */
const ROW_EPOCH_BUDGET = 500_000;
const MAX_EPOCHS = 400;
const INITIAL_RADIUS = 10;
const INTERPOLATION_NEIGHBOR_COUNT = 8;
const INTERPOLATION_BATCH_SIZE = 16_384;
/** In layout units, in which points much farther apart than 1 no longer attract. */
const CLUSTER_RADIUS = 1.5;
const RANDOM_STREAM = 0x756d6170;

/**
 * Computes a 2D UMAP embedding of a sample of anchor rows, and interpolates the other rows.
 * @param components Principal component scores, of shape [rowCount, componentCount].
 * @returns Matrix of shape [rowCount, 2].
 */
export async function umap(components: Matrix, context: ComputeContext): Promise<Matrix> {
  const random = new Random(context.seed, RANDOM_STREAM);
  const silentContext = { ...context, reportProgress: () => {} };
  const anchorRows = random.sample(components.rowCount, MAX_ANCHORS);
  const anchors = takeRows(components, anchorRows);
  context.reportProgress({ step: 'Fitting UMAP' });
  const neighborCount = Math.min(NEIGHBOR_COUNT, anchors.rowCount - 1);
  const neighbors = await findNearestNeighbors(anchors, anchors, neighborCount, 2, silentContext);
  const layout = embedAnchors(anchors, neighbors, random, context);

  const coordinates = new Float32Array(2 * components.rowCount);
  for (let start = 0; anchors.rowCount < components.rowCount && start < components.rowCount;) {
    context.reportProgress({
      step: 'Projecting the remaining items',
      fraction: start / components.rowCount,
    });
    const rows = sliceRows(
      components,
      start,
      Math.min(components.rowCount, start + INTERPOLATION_BATCH_SIZE),
    );
    const nearestAnchors = await findNearestNeighbors(
      anchors,
      rows,
      INTERPOLATION_NEIGHBOR_COUNT,
      2,
      silentContext,
    );
    coordinates.set(interpolatePositions(layout, nearestAnchors), 2 * start);
    start += rows.rowCount;
  }
  anchorRows.forEach((row, anchorIndex) => coordinates.set(layout[anchorIndex], 2 * row));
  return createMatrixView(coordinates, 2);
}

function embedAnchors(
  anchors: Matrix,
  { k, rows, distances }: Neighbors,
  random: Random,
  { reportProgress }: ComputeContext,
): number[][] {
  const splitByAnchor = (values: Int32Array | Float64Array): number[][] =>
    Array.from({ length: anchors.rowCount }, (_, row) => [
      ...values.subarray(row * k, (row + 1) * k),
    ]);
  const solver = new UMAP({
    nNeighbors: k,
    minDist: MIN_DISTANCE,
    nEpochs: Math.min(MAX_EPOCHS, Math.round(ROW_EPOCH_BUDGET / anchors.rowCount)),
    random: () => random.uniform(),
  });
  solver.setPrecomputedKNN(splitByAnchor(rows), splitByAnchor(distances));
  const leadingComponents = Array.from({ length: anchors.rowCount }, (_, row) => [
    ...getRow(anchors, row).subarray(0, 2),
  ]);
  const epochCount = solver.initializeFit(leadingComponents);

  // Initialize from PCA: with random initialization, umap-js needs many more epochs to keep
  // clusters connected.
  const radius = Math.max(...leadingComponents.flat().map(Math.abs)) || 1;
  const layout = solver.getEmbedding();
  layout.forEach((position, row) => {
    for (const axis of [0, 1]) {
      position[axis] =
        (INITIAL_RADIUS * (leadingComponents[row][axis] ?? 0)) / radius + random.normal() / 100;
    }
  });
  for (let epoch = 0; epoch < epochCount; epoch = solver.step())
    reportProgress({ fraction: epoch / epochCount });
  return layout;
}

/**
 * Computes each row's position as the distance-weighted mean of its nearest anchors. Only anchors
 * in the cluster with the largest total weight count, since a mean across clusters would lie
 * between them.
 * @returns Interleaved x and y coordinates.
 */
function interpolatePositions(layout: number[][], { k, rows, distances }: Neighbors): Float32Array {
  const coordinates = new Float32Array((2 * rows.length) / k);
  const weights = new Float64Array(k);
  for (let offset = 0; offset < rows.length; offset += k) {
    for (let neighborIndex = 0; neighborIndex < k; neighborIndex++) {
      const distance = distances[offset + neighborIndex];
      weights[neighborIndex] = distance > 0 ? (distances[offset] / distance) ** 4 : 1;
    }
    let maxSupport = 0;
    for (let centerIndex = 0; centerIndex < k; centerIndex++) {
      const centerPosition = layout[rows[offset + centerIndex]];
      let support = 0;
      let sumX = 0;
      let sumY = 0;
      for (let neighborIndex = 0; neighborIndex < k; neighborIndex++) {
        const position = layout[rows[offset + neighborIndex]];
        const squaredDistance =
          (position[0] - centerPosition[0]) ** 2 + (position[1] - centerPosition[1]) ** 2;
        if (squaredDistance > CLUSTER_RADIUS ** 2) continue;
        support += weights[neighborIndex];
        sumX += weights[neighborIndex] * position[0];
        sumY += weights[neighborIndex] * position[1];
      }
      if (support <= maxSupport) continue;
      maxSupport = support;
      coordinates[(2 * offset) / k] = sumX / support;
      coordinates[(2 * offset) / k + 1] = sumY / support;
    }
  }
  return coordinates;
}
