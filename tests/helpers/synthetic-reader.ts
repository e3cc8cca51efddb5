import { randomUUID } from 'node:crypto';
import type { ImageShape } from '@core/data/image';
import type { ImageReader } from '@core/data/dataset-reader';
import { reshapeImage } from '@core/formats/images/pixels';
import { createMatrixView } from '@core/math/matrix/matrix';

/** Creates a reader of images that `getPixel` generates. `reads` records the keys of each read. */
export function createSyntheticReader(
  shape: ImageShape,
  getPixel: (key: number, x: number, y: number, channel: number) => number,
): ImageReader & { reads: number[][] } {
  const { width, height, channels } = shape;
  const reads: number[][] = [];
  const renderPixels = (key: number) =>
    new Uint8Array(width * height * channels).map((_, index) => {
      const pixelIndex = Math.floor(index / channels);
      return getPixel(key, pixelIndex % width, Math.floor(pixelIndex / width), index % channels);
    });
  return {
    kind: 'images',
    fingerprint: randomUUID(),
    medianShape: shape,
    hasUniformSize: true,
    reads,
    async read(keys, targetShape) {
      reads.push([...keys]);
      const columnCount = targetShape.width * targetShape.height * targetShape.channels;
      const bytes = new Uint8Array(keys.length * columnCount);
      keys.forEach((key, row) => {
        bytes.set(
          reshapeImage({ ...shape, pixels: renderPixels(key) }, targetShape).pixels,
          row * columnCount,
        );
      });
      return createMatrixView(bytes, columnCount);
    },
  };
}
