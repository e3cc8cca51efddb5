import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RawImage } from '@core/data/image';
import { THUMBNAILS_DIRECTORY, writeCacheFile } from '../cache';
import { loadSharp } from '../../platform/sharp';
import { createDatasetSource, readItemImage } from '../items';
import type { DatasetManifest } from '../manifest';

interface RenderedImage {
  bytes: Uint8Array;
  mimeType: string;
}

/** Images of up to this many pixels are encoded as PNG. */
const MAX_LOSSLESS_PIXEL_COUNT = 256 * 256;
/** Larger images are encoded as JPEG, and cached if the requested size is at most this. */
const MAX_THUMBNAIL_SIZE = 640;

/**
 * Encodes an item's image for display, with its longest side at most `env.size` pixels. Never
 * enlarges it.
 */
export async function renderImage(
  manifest: DatasetManifest,
  key: number,
  env: { cacheDirectory: string; size: number },
): Promise<RenderedImage> {
  const { renderQueue } = await import('./render-queue');
  const renderBytes = (encode: (image: RawImage) => Promise<Uint8Array>): Promise<Uint8Array> =>
    renderQueue.enqueue(async () => encode(await readItemImage(manifest, key, env)));
  const file = createDatasetSource(manifest).getFile?.(key);
  if (!file || file.pixelCount <= MAX_LOSSLESS_PIXEL_COUNT) {
    return { bytes: await renderBytes(encodePng), mimeType: 'image/png' };
  }
  const mimeType = 'image/jpeg';
  const isCacheable = (): boolean => file.digest > 0 && !file.isStale();
  if (!isCacheable() || env.size > MAX_THUMBNAIL_SIZE)
    return { bytes: await renderBytes(encodeJpeg), mimeType };
  const name = `${file.digest}.${env.size}-${manifest.source.intensityWindow ?? ''}.jpg`;
  const path = join(env.cacheDirectory, THUMBNAILS_DIRECTORY, name);
  return {
    bytes: await getOrRenderThumbnail(path, () => renderBytes(encodeJpeg), isCacheable),
    mimeType,
  };
}

async function getOrRenderThumbnail(
  path: string,
  renderBytes: () => Promise<Uint8Array>,
  isCacheable: () => boolean,
): Promise<Uint8Array> {
  const cachedBytes = await readFile(path).catch(() => null);
  if (cachedBytes?.length) return cachedBytes;
  const bytes = await renderBytes();
  // The file may have changed while the render was queued. Cache write errors are ignored.
  if (isCacheable()) await writeCacheFile(path, bytes).catch(() => {});
  return bytes;
}

async function encodePng({ pixels: data, ...shape }: RawImage): Promise<Uint8Array> {
  const { encode } = await import('fast-png');
  return encode({ ...shape, data }, { zlib: { level: 1 } });
}

async function encodeJpeg({ pixels, ...raw }: RawImage): Promise<Uint8Array> {
  const sharp = loadSharp();
  return sharp(pixels, { raw })
    .jpeg({ quality: 90, chromaSubsampling: '4:4:4', optimiseCoding: false })
    .toBuffer();
}
