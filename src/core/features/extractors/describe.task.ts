import type { Task } from '../../math/context';
import type { ImageShape } from '../../data/image';
import { createMatrixView, getRow, type Matrix } from '../../math/matrix/matrix';
import { ColorHistogram } from './color-histogram';
import { GradientHistogram } from './gradient-histogram';

const descriptorFactories = {
  gradients: (shape: ImageShape) => new GradientHistogram(shape),
  colors: (shape: ImageShape) => new ColorHistogram(shape),
};

export type DescriptorName = keyof typeof descriptorFactories;

interface Batch {
  name: DescriptorName;
  shape: ImageShape;
  weight: number;
  images: Matrix;
}

// Results are returned as copies: shared memory does not trigger garbage collection, so it would
// leak.
export const task: Task<Batch, Matrix> = {
  name: 'describe',
  run({ name, shape, weight, images }) {
    const descriptor = descriptorFactories[name](shape);
    const { columnCount } = descriptor;
    const features = new Float32Array(images.rowCount * columnCount);
    for (let row = 0; row < images.rowCount; row++) {
      const histogram = features.subarray(row * columnCount, (row + 1) * columnCount);
      descriptor.computeHistogram(getRow(images, row) as Uint8Array, histogram);
      applyHellingerMap(histogram, weight);
    }
    return createMatrixView(features, columnCount);
  },
};

/**
 * Replaces each bin with the square root of its proportion, scaled to L2 norm `length`, in place.
 * An all-zero histogram is unchanged.
 */
function applyHellingerMap(histogram: Float32Array, length: number): void {
  let total = 0;
  for (let bin = 0; bin < histogram.length; bin++) total += histogram[bin];
  if (total === 0) return;
  const scale = length ** 2 / total;
  for (let bin = 0; bin < histogram.length; bin++)
    histogram[bin] = Math.sqrt(histogram[bin] * scale);
}
