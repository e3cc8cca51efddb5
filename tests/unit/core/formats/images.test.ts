import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { decode, encode } from 'fast-png';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { flattenToBytes, reshapeImage } from '@core/formats/images/pixels';
import { decodeImage } from '@main/datasets/images/decode';
import { decodeImageFile } from '../../../helpers/datasets';
import { readCsv } from '../../../helpers/cli';
import { requireReferenceData } from '../../../helpers/files';

async function readRgbPixels(path: string) {
  const image = await decodeImageFile(path);
  return reshapeImage(image, { ...image, channels: 3 }).pixels;
}

function computePixelErrors(a: Uint8Array, b: Uint8Array) {
  expect(a.length).toBe(b.length);
  let [sum, max] = [0, 0];
  for (let index = 0; index < a.length; index++) {
    sum += Math.abs(a[index] - b[index]);
    max = Math.max(max, Math.abs(a[index] - b[index]));
  }
  return { mean: sum / a.length, max };
}

test('decodeImage matches the references of the 27 BMP Suite files exactly', async (context) => {
  const suiteDirectory = requireReferenceData(context, 'formats/bmpsuite');
  const rows = readCsv(join(suiteDirectory, 'expected.csv'));
  expect(rows).toHaveLength(27);
  for (const { bmp, reference_png } of rows) {
    const referenceFile = join(suiteDirectory, reference_png.split(';').at(-1)!);
    const expected = await sharp(referenceFile, { ignoreIcc: true }).removeAlpha().raw().toBuffer();
    expect(
      computePixelErrors(await readRgbPixels(join(suiteDirectory, bmp)), expected).max,
      bmp,
    ).toBe(0);
    const image = await decodeImageFile(join(suiteDirectory, bmp));
    const shape = { ...image, channels: 1 } as const;
    const grayImage = await decodeImage(readFileSync(join(suiteDirectory, bmp)), {
      resolveShape: () => shape,
    });
    expect(computePixelErrors(grayImage.pixels, reshapeImage(image, shape).pixels).max, bmp).toBe(
      0,
    );
  }
});

test('decodeImage matches the PngSuite references, composited over white', async (context) => {
  const suiteDirectory = requireReferenceData(context, 'formats/pngsuite');
  const names = readdirSync(join(suiteDirectory, 'png'));
  expect(names).toHaveLength(161);
  for (const name of names) {
    const rgba = JSON.parse(
      readFileSync(join(suiteDirectory, 'json', name.replace('png', 'json')), 'utf8'),
    );
    const maxValue = name.endsWith('16.png') ? 65535 : 255;
    const expected = Uint8Array.from({ length: (rgba.length / 4) * 3 }, (_, index) => {
      const pixelOffset = 4 * Math.floor(index / 3);
      const alpha = rgba[pixelOffset + 3] / maxValue;
      return Math.round(255 * ((rgba[pixelOffset + (index % 3)] / maxValue) * alpha + 1 - alpha));
    });
    const { max } = computePixelErrors(
      await readRgbPixels(join(suiteDirectory, 'png', name)),
      expected,
    );
    expect.soft(max, name).toBeLessThanOrEqual(1);
  }
});

test('decodeImage applies every EXIF orientation', async (context) => {
  const directory = requireReferenceData(context, 'formats/exif-orientation');
  const shape = { width: 90, height: 60, channels: 3 } as const;
  const uprightImage = await decodeImageFile(join(directory, 'Landscape_1.jpg'), shape);
  for (let orientation = 2; orientation <= 8; orientation++) {
    const file = join(directory, `Landscape_${orientation}.jpg`);
    expect(await decodeImageFile(file)).toMatchObject({ width: 1800, height: 1200 });
    expect(
      computePixelErrors((await decodeImageFile(file, shape)).pixels, uprightImage.pixels).mean,
    ).toBeLessThan(2);
  }
});

test('decodeImage converts CMYK to the reference RGB colors', async (context) => {
  const directory = requireReferenceData(context, 'formats/pillow-samples/cmyk');
  const rgb = await readRgbPixels(join(directory, 'pil_sample_rgb.jpg'));
  for (const name of ['pil_sample_cmyk.jpg', 'tiff_strip_cmyk_jpeg.tif']) {
    expect
      .soft(computePixelErrors(await readRgbPixels(join(directory, name)), rgb).mean, name)
      .toBeLessThan(12);
  }
});

test('decodeImage returns the same pixels for plain and binary PNM', async (context) => {
  const directory = requireReferenceData(context, 'formats/pillow-samples/pnm');
  const plainFileNames = readdirSync(directory).filter((name) => name.includes('_plain'));
  expect(plainFileNames).toHaveLength(4);
  for (const name of plainFileNames) {
    const binaryPixels = await readRgbPixels(join(directory, name.replace('_plain', '')));
    expect(
      computePixelErrors(await readRgbPixels(join(directory, name)), binaryPixels).max,
      name,
    ).toBe(0);
  }
});

test('decodeImage returns the same pixels for a 16-bit PGM and its 32-bit TIFF from Pillow', async (context) => {
  const stem = join(
    requireReferenceData(context, 'formats/pillow-samples/grey16'),
    '16_bit_binary',
  );
  expect(
    computePixelErrors(await readRgbPixels(`${stem}.pgm`), await readRgbPixels(`${stem}_pgm.tiff`))
      .max,
  ).toBe(0);
  const shape = { width: 1, height: 4, channels: 1 } as const;
  const [pgm, tiff] = await Promise.all(
    ['.pgm', '_pgm.tiff'].map((suffix) => decodeImageFile(stem + suffix, shape)),
  );
  expect(computePixelErrors(pgm.pixels, tiff.pixels).max).toBeLessThan(12);
});

test('decodeImage maps PBM bit 1 to black', async () => {
  for (const text of ['P1 # c\n3 1\n101', 'P4 3 1\n\xa0']) {
    expect([...(await decodeImage(Buffer.from(text, 'latin1'))).pixels]).toEqual([0, 255, 0]);
  }
});

test('decodeImage scales 16-bit gray 0, 32896, 65535 to 0, 128, 255', async () => {
  const png = encode({
    width: 3,
    height: 1,
    channels: 1,
    depth: 16,
    data: Uint16Array.of(0, 32896, 65535),
  });
  const tiff = await sharp(png).toColorspace('grey16').tiff({ compression: 'lzw' }).toBuffer();
  const pgm = Buffer.from('P5 3 1 65535\n\0\0\x80\x80\xff\xff', 'latin1');
  for (const bytes of [png, tiff, pgm]) {
    expect([...(await decodeImage(bytes)).pixels]).toEqual([0, 128, 255]);
  }
});

test.each(['png', 'jpeg', 'webp', 'gif', 'tiff', 'avif'] as const)(
  'decodeImage decodes %s',
  async (format) => {
    const createOptions = { width: 20, height: 10, channels: 3, background: '#c86432' } as const;
    const image = await decodeImage(
      await sharp({ create: createOptions }).toFormat(format).toBuffer(),
    );
    expect(image).toMatchObject({ width: 20, height: 10, channels: 3 });
    expect(
      computePixelErrors(image.pixels.subarray(0, 3), Uint8Array.of(200, 100, 50)).max,
    ).toBeLessThan(4);
  },
);

test('decodeImage decodes HEIC', async () => {
  const image = await decodeImageFile('tests/unit/core/formats/red-beside-blue.heic');
  expect(image).toMatchObject({ width: 96, height: 64, channels: 3 });
  expect(
    computePixelErrors(image.pixels.subarray(0, 3), Uint8Array.of(255, 0, 0)).max,
  ).toBeLessThan(8);
  expect(computePixelErrors(image.pixels.subarray(-3), Uint8Array.of(0, 0, 255)).max).toBeLessThan(
    8,
  );
});

test('decodeImage matches fast-png on small PNGs, which bypass sharp', async () => {
  const sideLength = fc.integer({ min: 1, max: 12 });
  const channels = fc.constantFrom(1, 2, 3, 4);
  const noise = fc.uint8Array({ minLength: 576, maxLength: 576 });
  await fc.assert(
    fc.asyncProperty(
      sideLength,
      sideLength,
      channels,
      noise,
      async (width, height, channels, noise) => {
        const raw = { width, height, channels };
        const png = await sharp(noise.subarray(0, width * height * channels), { raw })
          .toColorspace(channels < 3 ? 'b-w' : 'srgb')
          .png({ adaptiveFiltering: true })
          .toBuffer();
        const { data, ...shape } = decode(png);
        const expected = flattenToBytes({ ...shape, values: data as Uint8Array }).pixels;
        expect([...(await decodeImage(png)).pixels]).toEqual([...expected]);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('grayscale conversion computes 0.299 R + 0.587 G + 0.114 B', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 3, maxLength: 3 }), (pixels) => {
      const size = { width: 1, height: 1 };
      const [gray] = reshapeImage(
        { ...size, channels: 3, pixels },
        { ...size, channels: 1 },
      ).pixels;
      const expectedGray = 0.299 * pixels[0] + 0.587 * pixels[1] + 0.114 * pixels[2];
      expect(Math.abs(gray - expectedGray)).toBeLessThan(0.51);
    }),
    { seed: 1 },
  );
});

test('downscaling preserves the mean pixel value', async () => {
  const sideLength = fc.integer({ min: 1, max: 24 });
  const noise = fc.uint8Array({ minLength: 576, maxLength: 576 });
  const computeMean = (pixels: Uint8Array) =>
    pixels.reduce((sum, value) => sum + value, 0) / pixels.length;
  await fc.assert(
    fc.property(sideLength, sideLength, noise, (width, height, pixels) => {
      const image = { width: 24, height: 24, channels: 1, pixels } as const;
      const downscaledImage = reshapeImage(image, { width, height, channels: 1 });
      expect(Math.abs(computeMean(downscaledImage.pixels) - computeMean(pixels))).toBeLessThan(
        0.51,
      );
    }),
    { seed: 1 },
  );
});

test('decodeImage rejects a header that exceeds the pixel limit before allocating', async () => {
  const png = Buffer.from(encode({ width: 1, height: 1, data: new Uint8Array(4) }));
  png.writeUInt32BE(60_000, 16);
  png.writeUInt32BE(60_000, 20);
  for (const bytes of [png, Buffer.from('P5 60000 60000 255\n')]) {
    await expect(decodeImage(bytes)).rejects.toThrow(/3,600,000,000 pixels.*limit is 250,000,000/);
  }
});
