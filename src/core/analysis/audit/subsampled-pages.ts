// Nearest-neighbor resampling keeps or drops whole strokes of text. The reduced page then differs from
// its source almost as much as from any other page, so the general comparison cannot link the two.
import type { ImageShape, RawImage } from '../../data/image';
import type { ImageReader } from '../../data/dataset-reader';
import { reshapeImage } from '../../formats/images/pixels';
import { getRow } from '../../math/matrix/matrix';
import { Random } from '../../math/random';
import type { UnionFind } from '../../math/union-find';
import { NEIGHBOR_COUNT, type ApproximateNeighbors } from './close-rows.task';
import { getComparisonSize, measureDifference, smoothImage, type Size } from './image-difference';
import { getSize } from './verify-duplicates';

/** How a resizer selects source pixels. The sampled region is centered on the source. */
interface Sampling {
  /** Source pixels for each output pixel. */
  scaleX: number;
  scaleY: number;
  /** The sampled point of an output pixel, as a fraction of its side. */
  offset: number;
}

export const PAGE_SKETCH_DIMS = 256;
const GRID = { width: 64, height: 64, channels: 1 } as const;
/** An image is a page if at least `fraction` of its pixels have gray level `level` or higher. */
const PAGE_BACKGROUND = { level: 160, fraction: 0.85 };
/**
 * Minimum correlation between the sketches of a candidate pair. Unrelated pages have about 0 ±
 * 0.06.
 */
const MIN_CORRELATION = 0.2;
/** `MIN_CORRELATION` as a squared distance between unit-length sketches. */
export const MAX_PAGE_COST = 2 * (1 - MIN_CORRELATION);
/**
 * Bounds the run time, since verification decodes files at full size. The nearest candidates are
 * verified first.
 */
const VERIFICATION_LIMITS = { pages: 1000, sources: 2 };
/**
 * Minimum ratio of a source's side lengths to its reduction's. Scans of one paper format differ
 * less.
 */
const MIN_SCALE = 1.1;
const MAX_COMPARISON_SIZE = { width: 128, height: 128 };
/** Limit on `measureDifference` that allows for JPEG compression only. */
const MAX_DIFFERENCE = 0.75;

const random = new Random(0);
/** For each cell, a sketch dimension times two, plus a sign bit. */
const CELL_HASHES = new Int32Array(GRID.width * GRID.height).map(() =>
  random.nextInt(2 * PAGE_SKETCH_DIMS),
);

/**
 * Returns a count sketch of the positions of words, of unit length, or null if `image` is no page.
 * It uses horizontal differences, since aliasing darkens or lightens entire rows.
 */
export function computePageSketch(image: RawImage): Float32Array | null {
  let backgroundPixelCount = 0;
  for (const level of image.pixels) if (level >= PAGE_BACKGROUND.level) backgroundPixelCount++;
  if (backgroundPixelCount < PAGE_BACKGROUND.fraction * image.pixels.length) return null;

  const { pixels } = reshapeImage(image, GRID);
  const sketch = new Float32Array(PAGE_SKETCH_DIMS);
  for (let x = 1; x < GRID.width; x++) {
    // A column's mean difference comes from the margins, which all pages share.
    let mean = 0;
    for (let cell = x; cell < pixels.length; cell += GRID.width) {
      mean += (pixels[cell] - pixels[cell - 1]) / GRID.height;
    }
    for (let cell = x; cell < pixels.length; cell += GRID.width) {
      const value = pixels[cell] - pixels[cell - 1] - mean;
      sketch[CELL_HASHES[cell] >> 1] += CELL_HASHES[cell] & 1 ? value : -value;
    }
  }
  const length = Math.hypot(...sketch);
  return length > 0 ? sketch.map((value) => value / length) : null;
}

/**
 * Links each page to the larger page of which it is a nearest-neighbor reduction. The reduction is
 * repeated on the candidate, so pages that only share a template stay apart.
 *
 * @param neighbors The page sketches within `MAX_PAGE_COST`. Its indices are positions in `keys`.
 */
export async function linkSubsampledPages(
  reader: ImageReader,
  keys: number[],
  neighbors: ApproximateNeighbors,
  unionFind: UnionFind,
): Promise<void> {
  const candidates = keys
    .map((key, row) => ({
      key,
      cost: neighbors.costs[row * NEIGHBOR_COUNT],
      sources: Array.from(neighbors.rows.subarray(row * NEIGHBOR_COUNT, (row + 1) * NEIGHBOR_COUNT))
        .filter((otherRow) => otherRow >= 0 && isLarger(reader, keys[otherRow], key))
        .map((otherRow) => keys[otherRow])
        .sort((a, b) => getSize(reader, b).width - getSize(reader, a).width),
    }))
    .filter(
      ({ key, sources: sourceKeys }) =>
        sourceKeys.length > 0 &&
        sourceKeys.every((sourceKey) => unionFind.findRoot(sourceKey) !== unionFind.findRoot(key)),
    )
    .sort((a, b) => a.cost - b.cost);
  for (const { key, sources: sourceKeys } of candidates.slice(0, VERIFICATION_LIMITS.pages)) {
    const reducedImage = await readFullSizeImage(reader, key);
    let bestMatch = { source: key, difference: MAX_DIFFERENCE };
    for (const sourceKey of sourceKeys.slice(0, VERIFICATION_LIMITS.sources)) {
      const difference = compareReduction(await readFullSizeImage(reader, sourceKey), reducedImage);
      if (difference < bestMatch.difference) bestMatch = { source: sourceKey, difference };
    }
    unionFind.union(bestMatch.source, key);
  }
}

function isLarger(reader: ImageReader, sourceKey: number, key: number): boolean {
  const [originalSize, reducedSize] = [getSize(reader, sourceKey), getSize(reader, key)];
  return (
    Math.min(originalSize.width / reducedSize.width, originalSize.height / reducedSize.height) >=
    MIN_SCALE
  );
}

function compareReduction(originalImage: RawImage, reducedImage: RawImage): number {
  const size = getComparisonSize(originalImage, reducedImage, MAX_COMPARISON_SIZE);
  const actual = smoothImage(reducedImage, size);
  const [scaleX, scaleY] = [
    originalImage.width / reducedImage.width,
    originalImage.height / reducedImage.height,
  ];
  // Pillow, OpenCV, and libvips, which applies the scale of one axis to both.
  const samplings: Sampling[] = [
    { scaleX, scaleY, offset: 0.5 },
    { scaleX, scaleY, offset: 0 },
    { scaleX, scaleY: scaleX, offset: 0.5 },
    { scaleX: scaleY, scaleY, offset: 0.5 },
  ];
  const differences = samplings.map((sampling) => {
    const expected = smoothImage(subsampleImage(originalImage, reducedImage, sampling), size);
    return measureDifference(expected, actual, MAX_DIFFERENCE);
  });
  return Math.min(...differences);
}

async function readFullSizeImage(reader: ImageReader, key: number): Promise<RawImage> {
  const { width, height } = getSize(reader, key);
  const shape: ImageShape = { width, height, channels: 1 };
  return {
    ...shape,
    pixels: getRow(await reader.read(Int32Array.of(key), shape), 0) as Uint8Array,
  };
}

/** Resizes the single-channel `image` by nearest-neighbor sampling. */
function subsampleImage(image: RawImage, { width, height }: Size, sampling: Sampling): RawImage {
  const getIndices = (count: number, length: number, scale: number): Int32Array =>
    new Int32Array(count).map((_, index) => {
      const position = (index + sampling.offset) * scale + (length - count * scale) / 2;
      return Math.max(0, Math.min(length - 1, position));
    });
  const columns = getIndices(width, image.width, sampling.scaleX);
  const rows = getIndices(height, image.height, sampling.scaleY);
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      pixels[y * width + x] = image.pixels[rows[y] * image.width + columns[x]];
    }
  }
  return { width, height, channels: 1, pixels };
}
