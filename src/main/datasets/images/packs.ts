import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, writevSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ImageShape, RawImage } from '@core/data/image';
import { createTruncatedFileError } from '@core/formats/bytes';
import { getImageByteLength } from '@core/formats/images/pixels';
import { createPrivateDirectory, PRIVATE_FILE_MODE, withTemporaryFile } from '../../platform/files';
import { listCacheEntries } from '../cache';
import { readInto, withFile } from '../files';
import { SHARED_INTERMEDIATE_NAME } from './intermediate-shape';

// A pack file caches many decoded images. Layout: the image count; each image's digest, width,
// height and channel count (all float64); then the pixels of each image.

export const PACKS_DIRECTORY = 'images';

export interface PackedImage extends ImageShape {
  packPath: string;
  offset: number;
}

const FIELDS_PER_ENTRY = 4;

/** Writes `images`, keyed by content digest, as a new pack file. Ignores write errors. */
export function writePack(directory: string, images: Map<number, RawImage>): void {
  if (images.size === 0) return;
  const entries = [...images].flatMap(([digest, image]) => [
    digest,
    image.width,
    image.height,
    image.channels,
  ]);
  const index = Float64Array.from([images.size, ...entries]);
  const chunks = [index, ...Array.from(images.values(), ({ pixels }) => pixels)];
  try {
    createPrivateDirectory(directory);
    withTemporaryFile(join(directory, `${randomUUID()}.pack`), (temporaryPath) => {
      const descriptor = openSync(temporaryPath, 'wx', PRIVATE_FILE_MODE);
      try {
        writevSync(descriptor, chunks);
      } finally {
        closeSync(descriptor);
      }
    });
  } catch {
    // The cache is optional, so a full or read-only disk is not an error.
  }
}

/** Keeps the last pack open, since the next image is usually in it too. */
export class PackReader {
  private openPack: { packPath: string; descriptor: number } | undefined;

  /**
   * Reads an image, into `outputBuffer` if the length matches. Returns null if the pack has been
   * deleted.
   */
  read(
    { packPath, offset, width, height, channels }: PackedImage,
    outputBuffer: Uint8Array,
  ): RawImage | null {
    const length = width * height * channels;
    const pixels = outputBuffer.length === length ? outputBuffer : Buffer.allocUnsafe(length);
    try {
      if (this.openPack?.packPath !== packPath) this.close();
      this.openPack ??= { packPath, descriptor: openSync(packPath, 'r') };
      readInto(this.openPack.descriptor, offset, pixels);
      return { width, height, channels, pixels };
    } catch {
      return null;
    }
  }

  close(): void {
    if (this.openPack) closeSync(this.openPack.descriptor);
    this.openPack = undefined;
  }
}

/** An index of the images in a directory of packs, by content digest. */
export class PackIndex {
  readonly images = new Map<number, PackedImage>();
  private readonly packs = new Set<string>();

  constructor(readonly directory: string) {}

  async refresh(): Promise<void> {
    const names = new Set(
      (await listCacheEntries(this.directory)).filter((name) => name.endsWith('.pack')),
    );
    if ([...this.packs].some((name) => !names.has(name))) {
      this.packs.clear();
      this.images.clear();
    }
    for (const name of names) {
      if (this.packs.has(name)) continue;
      this.packs.add(name);
      for (const [digest, image] of readPackEntries(join(this.directory, name)))
        this.images.set(digest, image);
    }
  }
}

/** Yields the cached intermediate image of each of `digests` that has one. */
export async function* readPackedIntermediates(
  cacheDirectory: string,
  digests: Iterable<number>,
): AsyncGenerator<[digest: number, image: RawImage]> {
  const root = join(cacheDirectory, PACKS_DIRECTORY);
  const remainingDigests = new Set(digests);
  const reader = new PackReader();
  try {
    for (const intermediateName of await listCacheEntries(root)) {
      if (!intermediateName.startsWith(SHARED_INTERMEDIATE_NAME)) continue;
      const packIndex = new PackIndex(join(root, intermediateName));
      await packIndex.refresh();
      for (const [digest, packedImage] of packIndex.images) {
        const image = remainingDigests.delete(digest) && reader.read(packedImage, new Uint8Array());
        if (image) yield [digest, image];
      }
    }
  } finally {
    reader.close();
  }
}

/** Removes the packs that contain none of `liveDigests`. */
export async function prunePacks(
  cacheDirectory: string,
  liveDigests: ReadonlySet<number>,
): Promise<void> {
  const root = join(cacheDirectory, PACKS_DIRECTORY);
  for (const intermediateName of await listCacheEntries(root)) {
    for (const name of await listCacheEntries(join(root, intermediateName))) {
      const packPath = join(root, intermediateName, name);
      if (!readPackEntries(packPath).some(([digest]) => liveDigests.has(digest)))
        await rm(packPath, { force: true });
    }
  }
}

/** Reads a pack's index. Returns no entries if the pack is missing or truncated. */
function readPackEntries(packPath: string): [number, PackedImage][] {
  try {
    return withFile(packPath, (descriptor) => {
      const { size } = fstatSync(descriptor);
      const readNumbers = (position: number, count: number): Float64Array => {
        if (position + 8 * count > size) throw createTruncatedFileError();
        const numbers = new Float64Array(count);
        readInto(descriptor, position, new Uint8Array(numbers.buffer));
        return numbers;
      };
      const index = readNumbers(8, readNumbers(0, 1)[0] * FIELDS_PER_ENTRY);
      const entries: [number, PackedImage][] = [];
      let offset = 8 + index.byteLength;
      for (let position = 0; position < index.length; position += FIELDS_PER_ENTRY) {
        const channels = index[position + 3] as 1 | 3;
        const image = {
          packPath,
          offset,
          width: index[position + 1],
          height: index[position + 2],
          channels,
        };
        entries.push([index[position], image]);
        offset += getImageByteLength(image);
      }
      return offset === size ? entries : [];
    });
  } catch {
    return [];
  }
}
