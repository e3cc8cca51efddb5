import { encode } from 'fast-png';
import sharp from 'sharp';
import { Random } from '@core/math/random';
import { encodeIdxHeader } from '../helpers/idx';
import { createTintedImages } from '../helpers/tinted-images';

export type Files = Record<string, string | Uint8Array>;

export const CLASSES = ['red', 'green', 'blue'];

export function createImages(): Files {
  const { files } = createTintedImages(CLASSES, 6);
  return { ...files, 'red/copy.png': files['red/5.png'], 'blue/copy.png': files['blue/5.png'] };
}

/** Creates JPEG files of several kilobytes each, and one 16-bit PNG. */
export async function createPhotos(): Promise<Files> {
  const files: Files = {};
  for (const [id, png] of Object.entries(createTintedImages(CLASSES, 6, 2).files)) {
    const photo = sharp(png).resize(96).jpeg({ quality: 95 });
    files[id.replace(/png$/, 'jpg')] = await photo.toBuffer();
  }
  const data = new Uint16Array(64).map((_, index) => 1000 + 40 * index);
  files['green/16-bit.png'] = encode({ width: 8, height: 8, channels: 1, depth: 16, data });
  return { ...files, 'red/copy.jpg': files['red/5.jpg'] };
}

export function createTable(): Files {
  const random = new Random(1);
  const rows = Array.from({ length: 21 }, (_, index) => {
    const size = index === 4 ? '' : ((index % 3) + 2 * random.uniform()).toFixed(2);
    return [size, ['round', 'flat'][random.nextInt(2)], CLASSES[index % 3]].join();
  });
  return { 'rows.csv': ['size,shape,label', ...rows, rows[19], rows[20], ''].join('\n') };
}

/** Creates a CSV with a pandas index and imbalanced rings, for which `auto` selects kernel ridge. */
export function createIndexedTable(): Files {
  const random = new Random(3);
  const rows = Array.from({ length: 80 }, (_, index) => {
    const classIndex = index % 8 < 2 ? index % 8 : 2;
    const radius = 1 + 2 * classIndex + 0.3 * random.uniform();
    const angle = 2 * Math.PI * random.uniform();
    const coordinates = [Math.cos(angle), Math.sin(angle)].map((coordinate) =>
      (radius * coordinate).toFixed(3),
    );
    return [...coordinates, CLASSES[classIndex]].join();
  });
  const lines = [...rows, rows[79]].map((row, index) => `${index},${row}`);
  return { 'rows.csv': [',x,y,label', ...lines, ''].join('\n') };
}

/** Creates IDX files with a predefined split and 15 classes, enough for a top-k score table. */
export function createArrays(): Files {
  const random = new Random(4);
  const files: Files = {};
  for (const [splitName, imageCount] of [
    ['train', 60],
    ['t10k', 30],
  ] as const) {
    const labels = new Uint8Array(imageCount).map((_, index) => index % 15);
    const pixels = new Uint8Array(imageCount * 16).map(
      (_, index) => random.nextInt(120) + (index % 16 === labels[index >> 4] ? 130 : 0),
    );
    pixels.copyWithin(15 * 16, 0, 16);
    files[`${splitName}-images-idx3-ubyte`] = Buffer.concat([
      encodeIdxHeader(0x803, imageCount, 4, 4),
      pixels,
    ]);
    files[`${splitName}-labels-idx1-ubyte`] = Buffer.concat([
      encodeIdxHeader(0x801, imageCount),
      labels,
    ]);
  }
  return files;
}
