import type { RawImage } from '../../data/image';
import { reshapeImage } from '../../formats/images/pixels';

export interface Size {
  width: number;
  height: number;
}

/** An image at a resolution where resampling and compression artifacts are negligible. */
export interface SmoothedImage extends Size {
  /** Gray levels, row-major, of shape [height, width]. */
  luma: Float32Array;
  /** Coarse, because JPEG stores color at a lower resolution and precision. */
  color: Uint8Array;
}

const TILE_SIDE = 8;
const COLOR_SIDE = 4;
/** Allowed difference in a tile: gray levels, plus a fraction of the tile's standard deviation. */
const TILE_TOLERANCE = { levels: 1.5, contrast: 0.2 };
/**
 * Allowed difference over the full image, as a fraction of its standard deviation. It has no
 * constant term, so images of faint noise stay distinct.
 */
const IMAGE_TOLERANCE = 0.4;
/** Allowed difference in one channel: levels, plus a fraction of the image's range. */
const COLOR_TOLERANCE = { levels: 10, range: 0.12 };
/** Maximum alignment shift, in pixels of the smoothed image. */
const MAX_SHIFT = 0.4;
/**
 * In a textured image, at least `fraction` of the pixels differ by `levels` from the pixel above.
 */
const TEXTURE = { levels: 2, fraction: 0.25 };

/**
 * Returns the size at which to compare two images: half of the smaller one, at most `readSize`.
 */
export function getComparisonSize(first: Size, second: Size, readSize: Size): Size {
  const [width, height] = (['width', 'height'] as const).map((axis) => {
    const length = Math.min(first[axis], second[axis]);
    return Math.ceil(Math.min(readSize[axis], length / 2));
  });
  return { width, height };
}

/** Resizes `image` to `size` and applies a 3×3 binomial filter. */
export function smoothImage(image: RawImage, { width, height }: Size): SmoothedImage {
  const { pixels } = reshapeImage(image, { width, height, channels: 1 });
  const luma = new Float32Array(pixels.length);
  const line = new Int32Array(width);
  for (let y = 0; y < height; y++) {
    const [aboveOffset, belowOffset] = [
      Math.max(y - 1, 0) * width,
      Math.min(y + 1, height - 1) * width,
    ];
    for (let x = 0; x < width; x++) {
      line[x] = pixels[aboveOffset + x] + 2 * pixels[y * width + x] + pixels[belowOffset + x];
    }
    for (let x = 0; x < width; x++) {
      const sum = line[Math.max(x - 1, 0)] + 2 * line[x] + line[Math.min(x + 1, width - 1)];
      luma[y * width + x] = sum / 16;
    }
  }
  const color = reshapeImage(image, { ...image, width: COLOR_SIDE, height: COLOR_SIDE }).pixels;
  return { width, height, luma, color };
}

/**
 * Returns `image` shifted by the fraction of a pixel that best aligns it with `target`, because
 * resizers disagree on where a pixel's center is. One Lucas-Kanade step for each axis.
 */
export function alignImage(image: SmoothedImage, target: SmoothedImage): SmoothedImage {
  const luma = image.luma.slice();
  const slopes = new Float32Array(luma.length);
  for (const stride of [1, image.width]) {
    let product = 0;
    let squaredSlopeSum = 1;
    for (let index = stride; index < luma.length - stride; index++) {
      const slope = (image.luma[index + stride] - image.luma[index - stride]) / 2;
      slopes[index] = slope;
      product += slope * (target.luma[index] - luma[index]);
      squaredSlopeSum += slope * slope;
    }
    const shift = Math.max(-MAX_SHIFT, Math.min(MAX_SHIFT, product / squaredSlopeSum));
    for (let index = stride; index < luma.length - stride; index++)
      luma[index] += shift * slopes[index];
  }
  return { ...image, luma };
}

/**
 * Measures the difference between two images of equal size, relative to what resizing and
 * compression can cause. It takes the maximum over tiles, so a small difference on a blank page is
 * not averaged out.
 * @returns Up to about 1 for duplicates. A result above `limit` is only a lower bound.
 */
export function measureDifference(
  first: SmoothedImage,
  second: SmoothedImage,
  limit: number,
): number {
  const { width, height } = first;
  const { color } = second;
  const colorRange = Math.max(...color) - Math.min(...color);
  const colorLimit = COLOR_TOLERANCE.levels + COLOR_TOLERANCE.range * colorRange;
  if (first.color.some((value, index) => Math.abs(value - color[index]) > colorLimit)) {
    return Infinity;
  }
  let maxDifference = 0;
  const tileSize = { width: Math.min(TILE_SIDE, width), height: Math.min(TILE_SIDE, height) };
  for (let y = 0; y < height && maxDifference <= limit; y += TILE_SIDE) {
    for (let x = 0; x < width; x += TILE_SIDE) {
      const [left, top] = [
        Math.min(x, width - tileSize.width),
        Math.min(y, height - tileSize.height),
      ];
      const { error, contrast } = compareRegion(first, second, top * width + left, tileSize);
      maxDifference = Math.max(
        maxDifference,
        error / (TILE_TOLERANCE.levels + TILE_TOLERANCE.contrast * contrast),
      );
    }
  }
  if (maxDifference > limit) return maxDifference;
  const { error, contrast } = compareRegion(first, second, 0, first);
  return contrast > 0 ? Math.max(maxDifference, error / (IMAGE_TOLERANCE * contrast)) : Infinity;
}

/**
 * Returns whether much of the image has detail, as in a photo or a full page but not a nearly blank
 * page.
 */
export function isTextured(image: SmoothedImage): boolean {
  const { luma, width } = image;
  let edgeCount = 0;
  for (let index = width; index < luma.length; index++) {
    if (Math.abs(luma[index] - luma[index - width]) >= TEXTURE.levels) edgeCount++;
  }
  return edgeCount >= TEXTURE.fraction * luma.length;
}

/** Returns the standard deviations of the images' difference (`error`) and of their mean (`contrast`). */
function compareRegion(
  first: SmoothedImage,
  second: SmoothedImage,
  offset: number,
  { width, height }: Size,
): { error: number; contrast: number } {
  let differenceSum = 0;
  let differenceSquares = 0;
  let meanSum = 0;
  let meanSquares = 0;
  for (let y = 0; y < height; y++) {
    const start = offset + y * first.width;
    for (let index = start; index < start + width; index++) {
      const difference = first.luma[index] - second.luma[index];
      const mean = (first.luma[index] + second.luma[index]) / 2;
      differenceSum += difference;
      differenceSquares += difference * difference;
      meanSum += mean;
      meanSquares += mean * mean;
    }
  }
  const pixelCount = width * height;
  return {
    error: Math.sqrt(
      Math.max(0, differenceSquares / pixelCount - (differenceSum / pixelCount) ** 2),
    ),
    contrast: Math.sqrt(Math.max(0, meanSquares / pixelCount - (meanSum / pixelCount) ** 2)),
  };
}
