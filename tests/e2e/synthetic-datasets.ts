import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Random } from '@core/math/random';
import { createTempDirectory } from '../helpers/files';

const IMAGE_SIZE = 8;

/** Encodes an 8×8 BMP with gray levels `getIntensity(pixel)`, plus noise seeded by `seed`. */
function encodeBitmap(seed: number, getIntensity: (pixelIndex: number) => number) {
  const buffer = Buffer.alloc(54 + IMAGE_SIZE * IMAGE_SIZE * 3);
  buffer.write('BM');
  [buffer.length, 0, 54, 40, IMAGE_SIZE, IMAGE_SIZE, 1 | (24 << 16)].forEach((value, index) =>
    buffer.writeUInt32LE(value, 2 + index * 4),
  );
  const random = new Random(seed);
  for (let pixelIndex = 0; pixelIndex < IMAGE_SIZE * IMAGE_SIZE; pixelIndex++) {
    buffer.fill(
      getIntensity(pixelIndex) + random.nextInt(30),
      54 + pixelIndex * 3,
      57 + pixelIndex * 3,
    );
  }
  return buffer;
}

/**
 * Writes images to a temporary directory and returns it. `pattern` (0 to 63) is the bright pixel's
 * index.
 */
export function writeImages(images: [name: string, kind: number][]) {
  const directory = createTempDirectory();
  images.forEach(([name, pattern], seed) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(
      join(directory, name),
      encodeBitmap(seed, (pixelIndex) => (pixelIndex === pattern ? 220 : 0)),
    );
  });
  return directory;
}

/** Writes six images per class. The first image of the first class resembles the second class. */
export function writeClassDirectories(classes: string[]) {
  return writeImages(
    classes.flatMap((name, pattern) =>
      [0, 1, 2, 3, 4, 5].map((imageIndex): [string, number] => [
        `${name}/${'abcdef'[imageIndex]}.bmp`,
        pattern + imageIndex === 0 ? 1 : pattern,
      ]),
    ),
  );
}

/**
 * Writes all 26 AR views of subjects `firstSubject` to `lastSubject` of each gender. M-027 has the pattern of
 * class W.
 */
export function writeArFaces(firstSubject = 22, lastSubject = 29) {
  const images: [string, number][] = [];
  for (const gender of ['M', 'W']) {
    for (let subject = firstSubject; subject <= lastSubject; subject++) {
      for (let view = 1; view <= 26; view++) {
        const name = `${gender}-${String(subject).padStart(3, '0')}-${String(view).padStart(2, '0')}.bmp`;
        images.push([name, gender === 'W' || subject === 27 ? 1 : 0]);
      }
    }
  }
  return writeImages(images);
}

/** Writes `imageCount` 4×4 images as IDX files, with labels that cycle from 0 to 9. */
export function writeDigits(imageCount: number) {
  const directory = createTempDirectory();
  const writeIdxFile = (name: string, shape: number[], body: Uint8Array) => {
    const header = Buffer.alloc(4 + shape.length * 4);
    [0x800 + shape.length, ...shape].forEach((value, index) =>
      header.writeUInt32BE(value, index * 4),
    );
    writeFileSync(join(directory, name), Buffer.concat([header, body]));
  };
  writeIdxFile(
    'train-images-idx3-ubyte',
    [imageCount, 4, 4],
    new Uint8Array(imageCount * 16).map((_, index) => index % 251),
  );
  writeIdxFile(
    'train-labels-idx1-ubyte',
    [imageCount],
    new Uint8Array(imageCount).map((_, index) => index % 10),
  );
  return directory;
}
