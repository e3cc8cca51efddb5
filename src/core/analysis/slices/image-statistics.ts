import type { ComputeContext } from '../../features/context';
import type { ImageShape } from '../../data/image';
import type { ImageReader } from '../../data/dataset-reader';
import { getRow, type MatrixValues } from '../../math/matrix/matrix';
import type { NumericAttribute } from './dimensions';

/** Images are measured at one size, so that their sharpness is comparable. */
const MAX_IMAGE_SIZE = 192;
const PIXELS_PER_BATCH = 64 * 2 ** 20;

interface ImageStatistics {
  /** Mean gray level, as a percentage of white. */
  brightness: number;
  /** Standard deviation of the gray level, as a percentage of white. */
  contrast: number;
  /**
   * Root mean square of the Laplacian, as a percentage of the standard deviation, so that dim
   * images do not count as blurred.
   */
  sharpness: number;
}

/** Computes the brightness, contrast and sharpness of each image, in the order of `keys`. */
export async function measureImages(
  reader: ImageReader,
  keys: Int32Array,
  context: Pick<ComputeContext, 'reportProgress'>,
): Promise<NumericAttribute[]> {
  const shape = getMeasurementShape(reader.medianShape);
  const batchSize = Math.ceil(PIXELS_PER_BATCH / (shape.width * shape.height));
  const attributes = (['brightness', 'contrast', 'sharpness'] as const).map((name) => ({
    name,
    numbers: new Float64Array(keys.length),
  }));
  for (let batchStart = 0; batchStart < keys.length; batchStart += batchSize) {
    const images = await reader.read(keys.slice(batchStart, batchStart + batchSize), shape);
    context.reportProgress({ step: 'Measuring images', fraction: batchStart / keys.length });
    for (let row = 0; row < images.rowCount; row++) {
      const statistics = computeImageStatistics(getRow(images, row), shape);
      for (const { name, numbers } of attributes) numbers[batchStart + row] = statistics[name];
    }
  }
  return attributes;
}

function getMeasurementShape({ width, height }: ImageShape): ImageShape {
  const scale = Math.min(1, MAX_IMAGE_SIZE / Math.max(width, height));
  return { width: Math.ceil(width * scale), height: Math.ceil(height * scale), channels: 1 };
}

function computeImageStatistics(
  pixels: MatrixValues,
  { width, height }: ImageShape,
): ImageStatistics {
  let sum = 0;
  let sumOfSquares = 0;
  for (let index = 0; index < pixels.length; index++) {
    sum += pixels[index];
    sumOfSquares += pixels[index] * pixels[index];
  }
  let laplacianSquares = 0;
  for (let y = 1; y < height - 1; y++) {
    for (let index = y * width + 1; index < (y + 1) * width - 1; index++) {
      const neighborSum =
        pixels[index - 1] + pixels[index + 1] + pixels[index - width] + pixels[index + width];
      const laplacian = neighborSum - 4 * pixels[index];
      laplacianSquares += laplacian * laplacian;
    }
  }
  const mean = sum / pixels.length;
  const standardDeviation = Math.sqrt(Math.max(0, sumOfSquares / pixels.length - mean ** 2));
  const interiorPixelCount = Math.max(1, (width - 2) * (height - 2));
  return {
    brightness: (100 * mean) / 255,
    contrast: (100 * standardDeviation) / 255,
    sharpness:
      standardDeviation > 0
        ? (100 * Math.sqrt(laplacianSquares / interiorPixelCount)) / standardDeviation
        : 0,
  };
}
