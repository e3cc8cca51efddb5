import type { ComputeContext } from '../../features/context';
import type { ImageShape } from '../../data/image';
import type { ImageReader } from '../../data/dataset-reader';
import { splitIntoChunks } from '../../features/features';
import { getImageByteLength } from '../../formats/images/pixels';
import { filterIndices, gatherValues, range } from '../../math/matrix/indices';
import { createMatrixView, splitIntoRowBlocks } from '../../math/matrix/matrix';
import { assertFitsInMemory } from '../../math/memory';
import { formatPlural } from '../../util/text';
import {
  NEIGHBOR_COUNT,
  insertNeighbor,
  task as closeRowsTask,
  type ApproximateNeighbors,
} from './close-rows.task';
import { digestRows } from '../../data/digests';
import type { Size } from './image-difference';
import { UnionFind, groupEqualValues } from '../../math/union-find';
import { computeSketches, SKETCH_DIMS } from './sketch';
import {
  computePageSketch,
  linkSubsampledPages,
  MAX_PAGE_COST,
  PAGE_SKETCH_DIMS,
} from './subsampled-pages';
import { getSize, isTinyShape, verifyCandidates, type Pair } from './verify-duplicates';

/** Size in pixels of the decode cache's intermediate image, which training also reads. */
export const MAX_READ_SIDE = 128;
/** Memory for one image's sketches, neighbor lists and indices. */
const SEARCH_BYTES_PER_IMAGE = 500;
/**
 * Fixed, so that results do not depend on the machine. Small sets do not benefit from a second
 * thread.
 */
const FORESTS = {
  small: { forestCount: 1, treeCount: 6 },
  large: { forestCount: 2, treeCount: 2 },
};
const LARGE_SET_SIZE = 20_000;

/**
 * Below this side length, distinct images match by chance, so only identical images are duplicates.
 */
const MIN_COMPARABLE_SIDE = 16;
/** Maximum sketch distance between duplicates, in gray levels. */
const MAX_SKETCH_DISTANCE = { compressed: 3, resized: 8 };
/**
 * Tiny duplicates must also be nearer than this fraction of the distance to their last neighbor.
 */
const MAX_SPACING_RATIO = { compressed: 0.35, resized: 0.9 };

/**
 * Finds identical, resized and recompressed images in O(n log n) time. Sketches select a few
 * candidates for each image, and only those are read again and compared in detail.
 * @param sharedShape The shape that training will read, if larger than `MAX_READ_SIDE`. The search
 *   then reads that shape, so that no file is decoded twice.
 * @returns Groups of two or more keys, each in ascending order if `keys` is.
 */
export async function findImageDuplicates(
  reader: ImageReader,
  keys: Int32Array,
  context: ComputeContext,
  sharedShape?: ImageShape,
): Promise<number[][]> {
  const searchShape = sharedShape ?? getSearchShape(reader);
  const detailShape = sharedShape ?? getDetailShape(reader);
  assertFitsInMemory(
    `Looking for copies among ${formatPlural(keys.length, 'image')}`,
    keys.length * SEARCH_BYTES_PER_IMAGE,
    context.memoryLimitBytes,
    'Use a part at a time, with --where.',
  );
  const { sketches, pageSketches } = await sketchImages(reader, keys, searchShape);
  context.reportProgress({ step: 'Looking for copies' });
  const keyCount = keys.reduce((max, key) => Math.max(max, key + 1), 0);
  const unionFind = new UnionFind(keyCount);
  await linkIdenticalImages(reader, keys, sketches, unionFind);
  const getGroups = (): number[][] =>
    groupEqualValues(gatherValues(unionFind.getRoots(), keys)).map((rows) =>
      rows.map((row) => keys[row]),
    );
  if (Math.min(searchShape.width, searchShape.height) < MIN_COMPARABLE_SIDE) return getGroups();

  const distinctRows = filterIndices(
    range(keys.length),
    (row) => unionFind.findRoot(keys[row]) === keys[row],
  );
  // A finite limit ends most comparisons early. Tiny images also need their distant neighbors.
  const isLimited = reader.hasUniformSize && !isTinyShape(searchShape);
  const maxCost = isLimited ? MAX_SKETCH_DISTANCE.compressed ** 2 : Infinity;
  const getSketch = (index: number): Float32Array =>
    sketches.subarray(distinctRows[index] * SKETCH_DIMS, (distinctRows[index] + 1) * SKETCH_DIMS);
  const points = { count: distinctRows.length, dimensionCount: SKETCH_DIMS, getSketch };
  const neighbors = await findNeighbors(points, maxCost, context);
  const candidates = selectCandidates(
    reader,
    gatherValues(keys, distinctRows),
    neighbors,
    searchShape,
  );
  const verificationContext = {
    reader,
    shape: detailShape,
    keyCount,
    imageCount: distinctRows.length,
  };
  unionFind.unionGroups(await verifyCandidates(candidates, verificationContext));
  if (pageSketches.size > 1) {
    const rows = [...pageSketches.values()];
    const pages = {
      count: rows.length,
      dimensionCount: PAGE_SKETCH_DIMS,
      getSketch: (index: number) => rows[index],
    };
    const pageNeighbors = await findNeighbors(pages, MAX_PAGE_COST, context);
    await linkSubsampledPages(reader, [...pageSketches.keys()], pageNeighbors, unionFind);
  }
  return getGroups();
}

function getDetailShape({ medianShape }: ImageReader): ImageShape {
  const [width, height] = [medianShape.width, medianShape.height].map((side) =>
    Math.min(side, MAX_READ_SIDE),
  );
  return { width, height, channels: medianShape.channels };
}

function getSearchShape(reader: ImageReader): ImageShape {
  const shape = getDetailShape(reader);
  // Small images are cheapest to read in their stored shape.
  return isTinyShape(shape) ? shape : { ...shape, channels: 1 };
}

/**
 * Returns `keys.length × SKETCH_DIMS` values in `sketches`. Where the images differ in size,
 * `pageSketches` has an entry for the key of each page.
 */
async function sketchImages(
  reader: ImageReader,
  keys: Int32Array,
  shape: ImageShape,
): Promise<{ sketches: Float32Array; pageSketches: Map<number, Float32Array> }> {
  const pageSketches = new Map<number, Float32Array>();
  const shouldSketchPages = !reader.hasUniformSize && !isTinyShape(shape);
  const imageBytes = getImageByteLength(shape);
  const sketches = new Float32Array(keys.length * SKETCH_DIMS);
  let offset = 0;
  for (const chunk of splitIntoChunks(keys, getImageByteLength(shape))) {
    for (const { rowCount, values } of splitIntoRowBlocks(await reader.read(chunk, shape))) {
      sketches.set(computeSketches(values as Uint8Array, shape), offset);
      for (let row = 0; shouldSketchPages && row < rowCount; row++) {
        const pixels = (values as Uint8Array).subarray(row * imageBytes, (row + 1) * imageBytes);
        const sketch = computePageSketch({ ...shape, pixels });
        if (sketch) pageSketches.set(keys[offset / SKETCH_DIMS + row], sketch);
      }
      offset += rowCount * SKETCH_DIMS;
    }
  }
  return { sketches, pageSketches };
}

/** Merges images with identical pixels. Only images with equal sketches are read. */
async function linkIdenticalImages(
  reader: ImageReader,
  keys: Int32Array,
  sketches: Float32Array,
  unionFind: UnionFind,
): Promise<void> {
  const shape = getDetailShape(reader);
  const rows = groupEqualValues(digestRows(createMatrixView(sketches, SKETCH_DIMS))).flat();
  const firstKeys = new Map<number, number>();
  for (const chunk of splitIntoChunks(
    gatherValues(keys, Int32Array.from(rows)),
    getImageByteLength(shape),
  )) {
    digestRows(await reader.read(chunk, shape)).forEach((digest, row) => {
      if (!firstKeys.has(digest)) firstKeys.set(digest, chunk[row]);
      unionFind.union(firstKeys.get(digest) ?? chunk[row], chunk[row]);
    });
  }
}

async function findNeighbors(
  {
    count: pointCount,
    dimensionCount,
    getSketch,
  }: { count: number; dimensionCount: number; getSketch(index: number): Float32Array },
  maxCost: number,
  { workers }: ComputeContext,
): Promise<ApproximateNeighbors> {
  const points = new Float32Array(new SharedArrayBuffer(4 * pointCount * dimensionCount));
  for (let index = 0; index < pointCount; index++)
    points.set(getSketch(index), index * dimensionCount);
  const { forestCount, treeCount } = FORESTS[pointCount > LARGE_SET_SIZE ? 'large' : 'small'];
  const forests = Array.from({ length: forestCount }, (_, forestIndex) => ({
    points,
    dimensionCount,
    maxCost,
    seeds: Array.from({ length: treeCount }, (_, treeIndex) => forestIndex * treeCount + treeIndex),
  }));
  const [neighbors, ...otherForestNeighbors] = await workers.map(closeRowsTask, forests);
  for (const forestNeighbors of otherForestNeighbors) {
    forestNeighbors.rows.forEach((row, index) => {
      insertNeighbor(
        neighbors,
        Math.floor(index / NEIGHBOR_COUNT),
        row,
        forestNeighbors.costs[index],
      );
    });
  }
  return neighbors;
}

/** Returns the unique neighbor pairs whose sketch distance is small enough for duplicates. */
function selectCandidates(
  reader: ImageReader,
  keys: Int32Array,
  { rows, costs }: ApproximateNeighbors,
  shape: ImageShape,
): Pair[] {
  const getSide = ({ width, height }: Size): number => Math.min(width, height);
  const sides = keys.map((key) => getSide(getSize(reader, key)));
  const getSpacing = (row: number): number => costs[(row + 1) * NEIGHBOR_COUNT - 1];
  const isTiny = isTinyShape(shape);
  const pairs = new Map<number, Pair>();
  for (let index = 0; index < rows.length; index++) {
    const row = Math.floor(index / NEIGHBOR_COUNT);
    const otherRow = rows[index];
    if (otherRow < 0) continue;
    const kind = sides[row] === sides[otherRow] ? 'compressed' : 'resized';
    if (isTiny && costs[index] > MAX_SPACING_RATIO[kind] ** 2 * getSpacing(row)) continue;
    // Resampling changes the cells more where they cover fewer pixels of the smaller image.
    const side = Math.min(sides[row], sides[otherRow]);
    const scale = kind === 'resized' || isTiny ? Math.max(1, MAX_READ_SIDE / side) : 1;
    if (costs[index] > (MAX_SKETCH_DISTANCE[kind] * scale) ** 2) continue;
    const [lowRow, highRow] = [Math.min(row, otherRow), Math.max(row, otherRow)];
    pairs.set(lowRow * keys.length + highRow, [keys[lowRow], keys[highRow]]);
  }
  return [...pairs.values()];
}
