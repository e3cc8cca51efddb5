import { existsSync } from 'node:fs';
import { computeByteDigest } from '@core/data/digests';
import { getValue, type CategoricalColumn } from '@core/data/categorical-column';
import { getExistingKeys, getItemId, type ItemIds } from '@core/data/item-table';
import { toDataView } from '@core/math/matrix/matrix';
import { getImageByteLength } from '@core/formats/images/pixels';
import { range } from '@core/math/matrix/indices';
import { readInto, withFile } from '../files';
import { EventLoopYielder } from '../event-loop-yielder';
import { withFileErrorContext } from '../errors';
import { matchRescannedItems, type ItemMatcher } from '../rescan';
import { hasSourceKind, type ScanEnv } from '../manifest';
import { getFirstIdNumber, type ArrayManifest, type ArrayPart, type LoadedArrays } from './parts';
import { getUnpackedPath } from './unpack';
import type { PixelValues } from './values';

const CHUNK_BYTES = 2 ** 20;
/** The fraction of labels that must be unchanged for a file to count as the same images. */
const MIN_LABEL_AGREEMENT = 0.9;

/** The images of all parts, concatenated. */
interface LoadedImages extends Pick<LoadedArrays, 'parts' | 'intensityWindow'> {
  /** For each part, the file that holds its pixels as bytes. */
  paths: string[];
  ids: ItemIds;
  labels: CategoricalColumn;
}

/**
 * Pairs the images with the previous scan's items by content. Position only decides among copies.
 *
 * @returns By item key: the image's index or -1, and its digest.
 */
export async function alignArrayImages(
  arrays: LoadedImages,
  env: ScanEnv,
): Promise<{ positions: Int32Array; digests: Float64Array }> {
  const previousManifest = hasSourceKind(env.previous, 'array') ? env.previous : undefined;
  const digests = new Float64Array(arrays.labels.codes.length);
  let start = 0;
  for (const [index, { part, shape, values }] of arrays.parts.entries()) {
    const imageByteLength = getImageByteLength(shape);
    digests.set(
      values
        ? digestValues(values, imageByteLength)
        : await digestFile(arrays.paths[index], part, imageByteLength),
      start,
    );
    start += part.count;
  }
  const previousDigests = previousManifest?.source.details.digests;
  const isUnchanged =
    previousDigests?.length === digests.length &&
    previousDigests.every((digest, key) => digest === digests[key]);
  if (!previousManifest || isUnchanged) return { positions: range(digests.length), digests };

  const matchers: ItemMatcher[] = previousDigests
    ? [
        {
          getPreviousValue: (key) =>
            `${previousDigests[key]} ${getItemId(previousManifest.items.ids, key)}`,
          getCurrentValue: (index) => `${digests[index]} ${getItemId(arrays.ids, index)}`,
        },
        {
          getPreviousValue: (key) => previousDigests[key],
          getCurrentValue: (index) => digests[index],
        },
      ]
    : await createFormat4Matchers(previousManifest, arrays, env);
  const positions = matchRescannedItems(previousManifest.items.count, digests.length, matchers);
  return {
    positions,
    digests: Float64Array.from(
      positions,
      (index, key) => digests[index] ?? previousDigests?.[key] ?? -1,
    ),
  };
}

/** Returns the content digest of each image of `part`. `imageByteLength` is in bytes. */
async function digestFile(
  path: string,
  part: ArrayPart,
  imageByteLength: number,
): Promise<Float64Array> {
  const digests = new Float64Array(part.count);
  const imagesPerChunk = Math.ceil(CHUNK_BYTES / imageByteLength);
  const buffer = new Uint8Array(imagesPerChunk * imageByteLength);
  const yielder = new EventLoopYielder();
  for (let startIndex = 0; startIndex < part.count; startIndex += imagesPerChunk) {
    const chunk = buffer.subarray(
      0,
      Math.min(imagesPerChunk, part.count - startIndex) * imageByteLength,
    );
    const offset = part.offset + startIndex * imageByteLength;
    await withFileErrorContext(part.file, () =>
      withFile(path, (file) => readInto(file, offset, chunk)),
    );
    digests.set(digestValues(chunk, imageByteLength), startIndex);
    if (yielder.isDue) await yielder.yieldToEventLoop();
  }
  return digests;
}

/**
 * Returns one digest per image. Byte values stored as floats in [0, 255] or [0, 1] have the same
 * digest as the bytes.
 */
function digestValues(values: PixelValues, imageByteLength: number): Float64Array {
  const bytes = new Uint8Array(imageByteLength);
  const quantizeExactly = (image: PixelValues, scale: number): boolean => {
    for (let index = 0; index < imageByteLength; index++) {
      bytes[index] = image[index] * scale + 0.5;
      if (!(Math.abs(bytes[index] - image[index] * scale) < 1e-3)) return false;
    }
    return true;
  };
  const view = toDataView(values);
  return new Float64Array(values.length / imageByteLength).map((_, index) => {
    const [start, end] = [index * imageByteLength, (index + 1) * imageByteLength];
    if (values instanceof Uint8Array) return computeByteDigest(view, start, end);
    const image = values.subarray(start, end);
    const content =
      quantizeExactly(image, 1) || quantizeExactly(image, 255) ? bytes : new Float32Array(image);
    return computeByteDigest(toDataView(content), 0, content.byteLength);
  });
}

/**
 * Creates matchers for a format 4 manifest, which has no digests. Compares a part's previous pixels
 * if they are still cached. Otherwise matches by position, unless the file has changed and its
 * labels disagree with the previous ones.
 */
async function createFormat4Matchers(
  { items, source }: ArrayManifest,
  arrays: LoadedImages,
  { cacheDirectory }: ScanEnv,
): Promise<ItemMatcher[]> {
  const keysById = new Map(
    Array.from(getExistingKeys(items), (key) => [getItemId(items.ids, key), key]),
  );
  const oldMatchKeys: (string | number)[] = [];
  const newMatchKeys: (string | number)[] = [];
  for (const [partIndex, { part, shape }] of arrays.parts.entries()) {
    const start = newMatchKeys.length;
    newMatchKeys.length += part.count;
    const oldPart = source.details.parts.find(({ prefix }) => prefix === part.prefix);
    if (!oldPart) continue;
    const keys = Array.from(range(oldPart.count), (row) =>
      keysById.get(`${oldPart.prefix}${getFirstIdNumber(oldPart) + row}`),
    ).filter((key) => key !== undefined);
    const cachedPath = getUnpackedPath(oldPart, cacheDirectory);
    const isSameFile = oldPart.versionHash === part.versionHash;
    // Format 4 cached a narrow range without a window, so those pixels cannot be compared.
    if (!isSameFile && !arrays.intensityWindow && existsSync(cachedPath)) {
      const previousDigests = await digestFile(
        cachedPath,
        oldPart,
        getImageByteLength(source.details.shape),
      );
      const currentDigests = await digestFile(
        arrays.paths[partIndex],
        part,
        getImageByteLength(shape),
      );
      keys.forEach((key, row) => (oldMatchKeys[key] = previousDigests[row]));
      currentDigests.forEach((digest, row) => (newMatchKeys[start + row] = digest));
      continue;
    }
    const commonKeys = keys.slice(0, part.count);
    const agreeingKeys = commonKeys.filter(
      (key, row) => getValue(items.labels, key) === getValue(arrays.labels, start + row),
    );
    if (!isSameFile && agreeingKeys.length < MIN_LABEL_AGREEMENT * commonKeys.length) continue;
    commonKeys.forEach(
      (key, row) => (oldMatchKeys[key] = newMatchKeys[start + row] = `key ${key}`),
    );
  }
  return [
    {
      getPreviousValue: (key) => oldMatchKeys[key] ?? null,
      getCurrentValue: (index) => newMatchKeys[index] ?? null,
    },
  ];
}
