import type { ImageShape } from '../../data/image';
import type { ImageReader } from '../../data/dataset-reader';
import { splitIntoChunks } from '../../features/features';
import { getImageByteLength } from '../../formats/images/pixels';
import { countBelow, range } from '../../math/matrix/indices';
import { getRow } from '../../math/matrix/matrix';
import { NEIGHBOR_COUNT } from './close-rows.task';
import {
  alignImage,
  getComparisonSize,
  isTextured,
  measureDifference,
  smoothImage,
  type Size,
  type SmoothedImage,
} from './image-difference';
import { isPlausibleGroup, UnionFind, groupEqualValues } from '../../math/union-find';

/** Two item keys. */
export type Pair = [number, number];

interface Comparison {
  pair: Pair;
  difference: number;
}

interface VerificationContext {
  reader: ImageReader;
  /** The shape at which images are read. */
  shape: ImageShape;
  /** Exclusive upper bound on item keys. */
  keyCount: number;
  /** The number of distinct images that were searched. */
  imageCount: number;
}

/**
 * Below this side length, distinct images can differ as little as heavily compressed duplicates.
 */
const MIN_DETAILED_SIDE = 48;

/** Limits on `measureDifference`. */
const MAX_DIFFERENCE = {
  /** Always a duplicate, however similar the other images are. */
  certain: 0.15,
  /** Replaces `possible` for tiny images. */
  tiny: { compressed: 0.27, resized: 0.45 },
  /** A duplicate if the image's other neighbors differ much more. */
  possible: 1.25,
  /** Between members of a group, which may each differ from their original. */
  group: 2.5,
};
/** Maximum ratio of a duplicate's difference to that of the image's last neighbor. */
const MAX_NEIGHBOR_RATIO = 0.5;
/** An image with at most this fraction of another's pixels has clearly less detail. */
const REDUCED_AREA_RATIO = 0.7;
/** Differences within this factor of the best one count as equally good. */
const TIE_RATIO = 1.4;
const MAX_GROUP_SPLITS = 4;

/** Compares the candidate pairs in detail and returns the groups of duplicate keys. */
export async function verifyCandidates(
  candidates: Pair[],
  context: VerificationContext,
): Promise<number[][]> {
  const matches = selectMatches(await comparePairs(candidates, context), context);
  const groups = await splitChains(filterReducedMatches(matches, context), context);
  return groups.filter(({ length }) => isPlausibleGroup(length, context.imageCount));
}

export function isTinyShape({ width, height }: Size): boolean {
  return Math.min(width, height) < MIN_DETAILED_SIDE;
}

export function getSize(reader: ImageReader, key: number): Size {
  return reader.getImageSize?.(key) ?? reader.medianShape;
}

function getArea({ reader }: VerificationContext, key: number): number {
  const { width, height } = getSize(reader, key);
  return width * height;
}

async function comparePairs(
  pairs: Pair[],
  { reader, shape }: VerificationContext,
): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const chunk of splitIntoChunks(range(pairs.length), 4 * getImageByteLength(shape))) {
    const chunkPairs = Array.from(chunk, (index) => pairs[index]);
    const keys = Int32Array.from(new Set(chunkPairs.flat())).sort();
    const images = await reader.read(keys, shape);
    const cache = new Map<string, SmoothedImage>();
    const getSmoothedImage = (key: number, size: Size): SmoothedImage => {
      const cacheKey = `${key} ${size.width} ${size.height}`;
      const pixels = getRow(images, countBelow(keys, key)) as Uint8Array;
      const smoothedImage = cache.get(cacheKey) ?? smoothImage({ ...shape, pixels }, size);
      cache.set(cacheKey, smoothedImage);
      return smoothedImage;
    };
    for (const pair of chunkPairs) {
      const sizes = pair.map((key) => getSize(reader, key));
      const size = getComparisonSize(sizes[0], sizes[1], shape);
      const [firstImage, secondImage] = pair.map((key) => getSmoothedImage(key, size));
      const isResized = sizes[0].width !== sizes[1].width;
      const alignedImage = isResized ? alignImage(firstImage, secondImage) : firstImage;
      let difference = measureDifference(alignedImage, secondImage, MAX_DIFFERENCE.group);
      if (difference > MAX_DIFFERENCE.possible && isResized && isTextured(firstImage)) {
        // Resizing without a low-pass filter leaves aliasing, which a coarser comparison averages out.
        const coarseSize = { width: Math.ceil(size.width / 3), height: Math.ceil(size.height / 3) };
        const coarseImages = pair.map((key) => getSmoothedImage(key, coarseSize));
        const coarseDifference = measureDifference(coarseImages[0], coarseImages[1], 1);
        if (coarseDifference <= 1) difference = MAX_DIFFERENCE.possible;
      }
      comparisons.push({ pair, difference });
    }
  }
  return comparisons;
}

/**
 * Selects the duplicate pairs. Among similar images, such as pages with one line of text, every
 * pair may be within the limit, so a pair must also differ much less than the images' other
 * neighbors.
 */
function selectMatches(comparisons: Comparison[], context: VerificationContext): Comparison[] {
  const possibleMatches = comparisons.filter(({ pair, difference }) => {
    if (!isTinyShape(context.shape)) return difference <= MAX_DIFFERENCE.possible;
    const isResized = getArea(context, pair[0]) !== getArea(context, pair[1]);
    return difference <= MAX_DIFFERENCE.tiny[isResized ? 'resized' : 'compressed'];
  });
  const roots = connectPairs(possibleMatches, context).getRoots();
  // An image with many duplicates has no other neighbors. Its component is then small and isolated.
  const isolatedRoots = new Set(
    groupEqualValues(roots)
      .filter(({ length }) => isPlausibleGroup(length, context.imageCount))
      .map(([root]) => root),
  );
  const differences = new Map<number, number[]>();
  for (const { pair, difference } of comparisons) {
    for (const key of pair) {
      const isClose = difference <= MAX_DIFFERENCE.group;
      if (isClose && roots[pair[0]] !== roots[pair[1]]) isolatedRoots.delete(roots[key]);
      if (!differences.has(key)) differences.set(key, []);
      differences.get(key)?.push(difference);
    }
  }
  for (const keyDifferences of differences.values()) keyDifferences.sort((a, b) => a - b);
  const getLimit = (key: number): number =>
    MAX_NEIGHBOR_RATIO * (differences.get(key)?.[NEIGHBOR_COUNT - 1] ?? Infinity);
  return possibleMatches.filter(
    ({ pair, difference }) =>
      isolatedRoots.has(roots[pair[0]]) ||
      difference <= Math.max(MAX_DIFFERENCE.certain, Math.min(...pair.map(getLimit))),
  );
}

/**
 * Keeps only a reduced image's best matches with larger images, so that it cannot connect two
 * originals.
 */
function filterReducedMatches(matches: Comparison[], context: VerificationContext): Comparison[] {
  const readArea = context.shape.width * context.shape.height;
  // Among tiny images, one above the typical size was enlarged, which blurs it as reducing does.
  const getDetail = (key: number): number => {
    const area = getArea(context, key);
    return isTinyShape(context.shape) ? Math.min(area, readArea ** 2 / area) : area;
  };
  const bestDifferences = new Map<number, number>();
  const peers: Comparison[] = [];
  const reductions: Comparison[] = [];
  for (const { pair, difference } of matches) {
    const [smallerKey, largerKey] = pair.toSorted((a, b) => getDetail(a) - getDetail(b));
    const isReduced = getDetail(smallerKey) <= REDUCED_AREA_RATIO * getDetail(largerKey);
    (isReduced ? reductions : peers).push({ pair: [smallerKey, largerKey], difference });
    if (isReduced) {
      bestDifferences.set(
        smallerKey,
        Math.min(difference, bestDifferences.get(smallerKey) ?? Infinity),
      );
    }
  }
  const bestMatches = reductions.filter(
    ({ pair, difference }) => difference <= TIE_RATIO * (bestDifferences.get(pair[0]) ?? 0),
  );
  const isDetailed = (key: number): boolean => {
    const { width, height } = getSize(context.reader, key);
    return (
      !bestDifferences.has(key) ||
      (width >= context.shape.width * 2 && height >= context.shape.height * 2)
    );
  };
  return [...bestMatches, ...peers.filter(({ pair }) => pair.some(isDetailed))];
}

/**
 * Returns groups in which every member also matches the largest image, so a chain of small changes,
 * as in a video, does not become one group.
 */
async function splitChains(
  matches: Comparison[],
  context: VerificationContext,
): Promise<number[][]> {
  const verifiedGroups = new UnionFind(context.keyCount);
  let pendingMatches = matches;
  for (let round = 0; round < MAX_GROUP_SPLITS && pendingMatches.length > 0; round++) {
    const pairsToVerify: Pair[] = [];
    for (const component of groupEqualValues(connectPairs(pendingMatches, context).getRoots())) {
      const [centerKey, ...memberKeys] = component.sort(
        (a, b) => getArea(context, b) - getArea(context, a),
      );
      if (memberKeys.length === 1) verifiedGroups.union(centerKey, memberKeys[0]);
      else for (const memberKey of memberKeys) pairsToVerify.push([centerKey, memberKey]);
    }
    const remainingKeys = new Set<number>();
    for (const { pair, difference } of await comparePairs(pairsToVerify, context)) {
      if (difference <= MAX_DIFFERENCE.group) verifiedGroups.union(...pair);
      else remainingKeys.add(pair[1]);
    }
    pendingMatches = pendingMatches.filter(({ pair }) =>
      pair.every((key) => remainingKeys.has(key)),
    );
  }
  return groupEqualValues(verifiedGroups.getRoots());
}

function connectPairs(comparisons: Comparison[], { keyCount }: VerificationContext): UnionFind {
  const unionFind = new UnionFind(keyCount);
  for (const { pair } of comparisons) unionFind.union(...pair);
  return unionFind;
}
