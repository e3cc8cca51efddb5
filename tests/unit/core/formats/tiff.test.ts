import * as fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { readTiffShorts, TIFF_TAGS } from '@core/formats/images/tiff-tags';
import { decodeImage } from '@main/datasets/images/decode';
import { createTiff } from '../../../helpers/tiff';

const [GRAY, RGB] = [1, 2];

test.each([
  ['RGB and infrared', RGB, [10, 60, 20, 40], [0], [10, 60, 20]],
  ['RGB and an empty band', RGB, [10, 60, 20, 0], [0], [10, 60, 20]],
  ['RGB and an undeclared band', RGB, [10, 60, 20, 40], [], [10, 60, 20]],
  ['RGB and alpha', RGB, [10, 60, 20, 0], [2], [255, 255, 255]],
  ['RGB, alpha and infrared', RGB, [10, 60, 20, 255, 0], [2, 0], [10, 60, 20]],
  ['RGB, infrared and alpha', RGB, [10, 60, 20, 255, 0], [0, 2], [255, 255, 255]],
  ['gray and a data band', GRAY, [10, 40], [0], [10]],
  ['four data bands', GRAY, [10, 60, 20, 40], [0, 0, 0], [10, 60, 20]],
])(
  'a TIFF of %s uses only an alpha band as transparency',
  async (_, photometric, samples, extraSamples, expected) => {
    for (const bitDepth of [8, 16] as const) {
      const pixel = samples.map((value) => (bitDepth === 8 ? value : 257 * value));
      const tiff = createTiff({ pixel, photometric, extraSamples, bitDepth });
      const image = await decodeImage(tiff, {
        resolveShape: (shape) => ({ ...shape, width: 1, height: 1 }),
      });
      expect([...image.pixels], `${bitDepth} bits`).toEqual(expected);
    }
  },
);

test.each([false, true])(
  'readTiffShorts finds the alpha band that libtiff declares (BigTIFF: %s)',
  async (isBigTiff) => {
    const createOptions = { width: 4, height: 4, channels: 4, background: '#0000' } as const;
    const tiff = await sharp({ create: createOptions })
      .tiff({ bigtiff: isBigTiff, compression: 'none' })
      .toBuffer();
    expect(readTiffShorts(tiff, TIFF_TAGS.extraSamples)).toEqual([2]);
  },
);

test('readTiffShorts stays in bounds on a truncated or corrupted file', async () => {
  const tiff = createTiff({ pixel: [1, 2, 3, 4], photometric: GRAY, extraSamples: [0, 0, 0] });
  const offset = fc.nat(tiff.length - 1);
  const property = fc.property(
    fc.nat(120),
    fc.array(fc.tuple(offset, fc.nat(255)), { size: 'medium' }),
    (truncatedByteCount, edits) => {
      const bytes = Uint8Array.from(tiff);
      for (const [index, value] of edits) bytes[index] = value;
      const values = readTiffShorts(
        bytes.subarray(0, bytes.length - truncatedByteCount),
        TIFF_TAGS.extraSamples,
      );
      expect(values.every(Number.isInteger)).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
