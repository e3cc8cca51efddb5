import type { RawImage } from '@core/data/image';
import type { ItemSummary } from '@core/contracts/types';
import type { Project } from '../../project/project';
import { createDatasetSource } from '../../datasets/items';

const MAX_INLINE_PIXELS = 48 * 48;

/** Inlines tiny images as data URLs, since a request for each would cost far more than the image. */
export async function withThumbnails(
  project: Project,
  summaries: ItemSummary[],
): Promise<ItemSummary[]> {
  const keys = Int32Array.from(summaries, ({ key }) => key);
  // If one is unreadable, the page requests them individually and marks that one.
  const images = await readTinyImages(project, keys).catch(() => []);
  if (images.length === 0) return summaries;
  const { encode } = await import('fast-png');
  return images.map(({ pixels, ...shape }, index) => {
    // At this size, compressing takes several times longer than all the rest.
    const bytes = encode({ ...shape, data: pixels }, { zlib: { level: 0 } });
    return {
      ...summaries[index],
      thumbnail: `data:image/png;base64,${Buffer.from(bytes).toString('base64')}`,
    };
  });
}

async function readTinyImages(
  { manifest, cacheDirectory }: Project,
  keys: Int32Array,
): Promise<RawImage[]> {
  const { imageSize } = manifest.source;
  if (!imageSize || imageSize.width * imageSize.height > MAX_INLINE_PIXELS) return [];
  return createDatasetSource(manifest).readUniformImages?.(keys, cacheDirectory) ?? [];
}
