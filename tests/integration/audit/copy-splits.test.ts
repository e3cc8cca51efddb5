import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'fast-png';
import sharp from 'sharp';
import { expect, test, type TestContext } from 'vitest';
import { Random } from '@core/math/random';
import type { AuditJson } from '@main/cli/commands/audit';
import { writeFiles, type Files } from '../../helpers/datasets';
import { createCli } from '../../helpers/cli';
import { requireReferenceData } from '../../helpers/files';

type CreateCopy = (image: Buffer, stem: string, copyIndex: number) => Promise<[string, Buffer]>;

const CLASSES = ['cardboard', 'glass', 'metal'];
const PHOTO_WIDTH = 128;

/** Mirrors or rotates `image`, so that only the file name links it to its source. */
const augmentImage = (image: Buffer, copyIndex: number) =>
  sharp(image)
    .flop(copyIndex !== 1)
    .flip(copyIndex !== 0)
    .toBuffer();

const LAYOUTS: Record<string, CreateCopy> = {
  identical: async (image, stem, copyIndex) => {
    const format = (['jpeg', 'png', 'tiff'] as const)[copyIndex];
    const convertedImage = sharp(image).toFormat(format, { compression: 'lzw' });
    return [
      `${'abc'[copyIndex]}${stem}.${format}`,
      copyIndex === 0 ? image : await convertedImage.toBuffer(),
    ];
  },
  'resized and recompressed': async (image, stem, copyIndex) => [
    `${'abc'[copyIndex]}${stem}.jpg`,
    await sharp(image)
      .resize(PHOTO_WIDTH * [0.5, 1, 1.5][copyIndex])
      .jpeg({ quality: [75, 30, 60][copyIndex] })
      .toBuffer(),
  ],
  Roboflow: async (image, stem, copyIndex) => [
    `${stem}_jpg.rf.${'abc'[copyIndex].repeat(32)}.jpg`,
    await augmentImage(image, copyIndex),
  ],
  suffixed: async (image, stem, copyIndex) => [
    `${stem}${[' (1)', '_aug_3', '_flip'][copyIndex]}.jpg`,
    await augmentImage(image, copyIndex),
  ],
};

let photos: Promise<Buffer[]> | undefined;

/** Reads 50 photos of each class, in the order of `CLASSES`. */
function readPhotos(context: TestContext) {
  const root = requireReferenceData(context, 'photos/trashnet');
  const paths = CLASSES.flatMap((name) =>
    readdirSync(join(root, name))
      .sort()
      .filter((_, index) => index % 8 === 0)
      .slice(0, 50)
      .map((file) => join(root, name, file)),
  );
  return (photos ??= Promise.all(
    paths.map((path) => sharp(readFileSync(path)).resize(PHOTO_WIDTH).toBuffer()),
  ));
}

async function writeImages(images: Buffer[], labels: string[], createCopy?: CreateCopy) {
  const files: Files = {};
  const addImage = async (image: Buffer, index: number) => {
    // Use only letters, so that no number in a file name is detected as a subject id.
    const stem = `img${String(index).replace(/\d/g, (digit) => 'klmnopqrst'[Number(digit)])}`;
    files[`${labels[index]}/${stem}.jpg`] = image;
    for (let copyIndex = 0; createCopy && copyIndex < 3; copyIndex++) {
      const [name, content] = await createCopy(image, stem, copyIndex);
      files[`${labels[index]}/${name}`] = content;
    }
  };
  await Promise.all(images.map(addImage));
  return writeFiles(files);
}

/** One nearest neighbor is the cheapest model, and the one that a leaked copy helps most. */
const RUN_ARGS = ['--features', 'pixels:size=16', '--model', 'knn:k=1'];

async function measureAccuracy(...args: Parameters<typeof writeImages>): Promise<number> {
  return (await createCli().runJson('run', await writeImages(...args), ...RUN_ARGS)).accuracy;
}

/** Returns the half-width of a 95% interval for 150 independent items. */
const getMargin = (accuracy: number) => 1.96 * Math.sqrt((accuracy * (1 - accuracy)) / 150);

let baselineAccuracy: Promise<number> | undefined;

test.for(Object.keys(LAYOUTS))(
  '%s duplicates do not inflate a run’s accuracy',
  async (layout, context) => {
    const images = await readPhotos(context);
    const labels = images.map((_, index) => CLASSES[Math.floor(index / 50)]);
    const expectedAccuracy = await (baselineAccuracy ??= measureAccuracy(images, labels));
    const accuracy = await measureAccuracy(images, labels, LAYOUTS[layout]);
    expect(Math.abs(accuracy - expectedAccuracy)).toBeLessThan(getMargin(expectedAccuracy));

    const randomLabels = new Array<string>(150).fill('a');
    for (const index of new Random(0).sample(150, 75)) randomLabels[index] = 'b';
    const randomLabelAccuracy = await measureAccuracy(images, randomLabels, LAYOUTS[layout]);
    expect(Math.abs(randomLabelAccuracy - 0.5)).toBeLessThan(getMargin(0.5));
  },
);

/** Draws a white page of text lines. Words are drawn as bars, so no font is needed. */
function drawPage(lineCount: number, random: Random) {
  const [width, height] = [425, 550];
  const pixels = Buffer.alloc(width * height, 255);
  for (let top = 40; top < 40 + 12 * lineCount; top += 12) {
    for (let left = 35; left < 385; left += 2 + random.nextInt(3)) {
      if (random.nextInt(6) === 0) left += 4;
      for (let y = top + 2 * random.nextInt(2); y < top + 7; y++) pixels[y * width + left] = 0;
    }
  }
  return sharp(pixels, { raw: { width, height, channels: 1 } })
    .jpeg({ quality: 95 })
    .toBuffer();
}

test.each([
  ['full', 38, 120],
  ['near-blank', 1, 117],
])(
  'audit groups duplicates of %s text pages and separates distinct pages',
  async (_, lineCount, minGroupedCount) => {
    const random = new Random(0);
    const pages = await Promise.all(Array.from({ length: 30 }, () => drawPage(lineCount, random)));
    const data = await writeImages(
      pages,
      Array(30).fill('page'),
      async (image, stem, copyIndex) => [
        `${'abc'[copyIndex]}${stem}.jpg`,
        await sharp(image)
          .resize([212, 425, 320][copyIndex])
          .jpeg({ quality: [80, 50, 70][copyIndex] })
          .toBuffer(),
      ],
    );
    const { duplicates }: AuditJson = await createCli().runJson('audit', data);
    const stems = duplicates.map(({ ids }) => new Set(ids.map((id) => id.split('img')[1])));
    expect(stems.map(({ size }) => size)).toEqual(Array(30).fill(1));
    expect(duplicates.flatMap(({ ids }) => ids).length).toBeGreaterThanOrEqual(minGroupedCount);
  },
);

test('audit groups pages downscaled by nearest-neighbor resampling with their sources', async () => {
  const random = new Random(1);
  const files: Files = {};
  for (const stem of 'abcdefghijkl') {
    const page = await drawPage(38, random);
    files[`large/${stem}.jpg`] = page;
    files[`small/img${stem}.jpg`] = await sharp(page)
      .resize(stem < 'g' ? 170 : 250, null, { kernel: 'nearest', fastShrinkOnLoad: false })
      .toBuffer();
  }
  const { duplicates }: AuditJson = await createCli().runJson('audit', writeFiles(files));
  expect(duplicates.map(({ ids }) => ids.toSorted()).sort()).toEqual(
    Array.from('abcdefghijkl', (stem) => [`large/${stem}.jpg`, `small/img${stem}.jpg`]),
  );
});

test.each([8, 16])(
  'audit does not report independent noise images of side %i as duplicates',
  async (sideLength) => {
    const random = new Random(0);
    const files: Files = {};
    for (let index = 0; index < 1400; index++) {
      const data = new Uint8Array(sideLength * sideLength).map(
        (_, pixelIndex) => random.nextInt(30) + (pixelIndex ? 0 : 220),
      );
      files[`noise/${index}.png`] = encode({
        width: sideLength,
        height: sideLength,
        channels: 1,
        data,
      });
    }
    files['noise/copy.png'] = files['noise/0.png'];
    const { duplicates }: AuditJson = await createCli().runJson('audit', writeFiles(files));
    expect(duplicates.map(({ ids }) => ids.toSorted())).toEqual([
      ['noise/0.png', 'noise/copy.png'],
    ]);
  },
);
