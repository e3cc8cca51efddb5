import type { Value } from '../../math/graph/graph';
import { toFloat32Array } from '../../math/matrix/join';
import type { TensorBackend } from '../../math/graph/tensor-backend';
import type { Matrix } from '../../math/matrix/matrix';
import {
  createFloatRows,
  mapRows,
  type SubgraphBuilder,
  type RowTensor,
} from '../../math/graph/subgraph';
import type { KernelBandwidthStats } from '../../math/stats/kernel-bandwidth';

/** The reference points of an RBF kernel. */
export interface Landmarks {
  center: Float32Array;
  /** The kernel is exp(−distance² / 2) after rows are centered and multiplied by this factor. */
  scale: number;
  /** Centered and scaled, row-major, [landmarkCount, columnCount]. */
  points: Float32Array;
  /** −‖point‖² / 2, [landmarkCount]. */
  offsets: Float32Array;
}

/**
 * Creates one landmark per row.
 *
 * @param gamma The RBF coefficient, in units of 1 / mean squared distance.
 */
export function createLandmarks(
  rows: Matrix,
  bandwidthStats: KernelBandwidthStats,
  gamma: number,
): Landmarks {
  const { center } = bandwidthStats;
  const scale = Math.sqrt((2 * gamma) / bandwidthStats.squaredDistance);
  const points = toFloat32Array(rows).slice();
  const offsets = new Float32Array(rows.rowCount);
  for (let row = 0, index = 0; row < rows.rowCount; row++) {
    let squaredNorm = 0;
    for (let column = 0; column < rows.columnCount; column++, index++) {
      points[index] = (points[index] - center[column]) * scale;
      squaredNorm += points[index] ** 2;
    }
    offsets[row] = -squaredNorm / 2;
  }
  return { center, scale, points, offsets };
}

/** Adds the nodes for the RBF kernel matrix, [rowCount, landmarkCount], with values in [0, 1]. */
export function buildRbfKernelGraph(
  builder: SubgraphBuilder,
  rows: RowTensor,
  landmarks: Landmarks,
): Value {
  const { center, scale, points, offsets } = landmarks;
  const scaledRows = builder.op('Mul', [
    builder.subtractCenter(rows, center),
    builder.weight(Float32Array.of(scale)),
  ]);
  const squaredNorm = builder.op('ReduceSumSquare', [scaledRows, builder.integers(1)]);
  const products = builder.op(
    'Gemm',
    [scaledRows, builder.weight(points, [offsets.length, center.length]), builder.weight(offsets)],
    { transB: 1 },
  );
  const exponents = builder.op('Add', [
    products,
    builder.op('Mul', [squaredNorm, builder.scalar(-0.5)]),
  ]);
  return builder.op('Exp', [exponents]);
}

/** Computes the RBF kernel matrix, row-major, [rowCount, landmarkCount]. */
export async function computeRbfKernel(
  rows: Matrix,
  landmarks: Landmarks,
  backend: TensorBackend,
): Promise<Float32Array> {
  const landmarkCount = landmarks.offsets.length;
  return toFloat32Array(
    await mapRows(
      rows,
      (builder, inputRows) =>
        createFloatRows(buildRbfKernelGraph(builder, inputRows, landmarks), landmarkCount),
      backend,
    ),
  );
}
