import type { Task } from '@core/math/context';
import type { ImageShape, RawImage } from '@core/data/image';
import { InputError } from '@core/util/errors';
import type { IntensityWindow } from '@core/formats/images/intensity-window';
import { getImageByteLength, reshapeImage } from '@core/formats/images/pixels';
import { ReusableFileBuffer } from '../files';
import { getReadErrorReason } from '../errors';
import { digestContent, readStatHash } from './content-digest';
import { decodeImage } from './decode';
import { PackReader, writePack, type PackedImage } from './packs';
import { getIntermediateShape } from './intermediate-shape';

export interface ImageJob {
  key: number;
  path: string;
  /** The digest that the file must have. */
  digest: number;
  /** The file's `hashFileStats` at the scan. If it is unchanged, the digest is not verified. */
  statHash: number;
  packedImage: PackedImage | undefined;
  /** The row index in `ImageBatch.target`. */
  row: number;
  /** The approximate number of pixels to read. */
  cost: number;
}

export interface ImageBatch {
  jobs: Iterable<ImageJob>;
  shape: ImageShape;
  intensityWindow?: IntensityWindow;
  /** The output, in shared memory: one row per image of `shape`. */
  target: Uint8Array;
  packDirectory: string | null;
}

export type ImageReadFailure = { key: number; reason: string };

/**
 * Reads a file, and throws if its content no longer has `digest`, so that no cache stores other
 * pixels under that key.
 */
function readVerifiedFile(
  buffer: ReusableFileBuffer,
  path: string,
  digest: number,
  statHash: number,
): Uint8Array {
  const bytes = buffer.read(path);
  if (readStatHash(path) !== statHash && digestContent([bytes]) !== digest)
    throw new InputError('it has changed since the last scan');
  return bytes;
}

export const task: Task<ImageBatch, ImageReadFailure[]> = {
  name: 'read-images',
  async run({ jobs, shape, intensityWindow, target, packDirectory }) {
    const failures: ImageReadFailure[] = [];
    const decodedImageByDigest = new Map<number, RawImage>();
    const buffer = new ReusableFileBuffer();
    const packReader = new PackReader();
    const resolveShape = (sourceShape: ImageShape): ImageShape =>
      getIntermediateShape(sourceShape, shape);
    const rowBytes = getImageByteLength(shape);
    for (const { key, path, digest, statHash, packedImage, row } of jobs) {
      const outputBuffer = target.subarray(row * rowBytes, (row + 1) * rowBytes);
      try {
        const cachedImage = packedImage && packReader.read(packedImage, outputBuffer);
        const intermediateImage =
          cachedImage ??
          (await decodeImage(readVerifiedFile(buffer, path, digest, statHash), {
            intensityWindow,
            resolveShape,
            outputBuffer,
          }));
        const image = reshapeImage(intermediateImage, shape);
        if (!cachedImage && packDirectory) {
          // Copy the intermediate pixels, whose buffer may be overwritten by the next read.
          const pixels =
            image === intermediateImage ? outputBuffer : new Uint8Array(intermediateImage.pixels);
          decodedImageByDigest.set(digest, { ...intermediateImage, pixels });
        }
        if (image.pixels !== outputBuffer) outputBuffer.set(image.pixels);
      } catch (error) {
        failures.push({ key, reason: getReadErrorReason(error) });
      }
    }
    packReader.close();
    if (packDirectory) writePack(packDirectory, decodedImageByDigest);
    return failures;
  },
};
