import { z } from 'zod';
import { assertItemExists, isItemStale } from '../datasets/items';
import { renderImage } from '../datasets/images/render';
import type { DatasetManifest } from '../datasets/manifest';
import { validateRequest, integerParam } from './validation';

const MAX_IMAGE_SIZE = 8192;

const imageSchema = z.object({
  size: integerParam.pipe(z.number().min(1).max(MAX_IMAGE_SIZE)).default(256),
  v: z.string().optional(),
});

export const imageQuery = validateRequest('query', imageSchema);

/**
 * Renders an item's image. Items are addressed by key, never by a client-supplied path. The
 * response is cacheable if `v` is the current fingerprint. An image file can be overwritten at any
 * time, so the client must revalidate it.
 *
 * @param cachedEtag The request's If-None-Match header.
 */
export async function createImageResponse(
  { manifest, cacheDirectory }: { manifest: DatasetManifest; cacheDirectory: string },
  key: number,
  { size, v: version }: z.output<typeof imageSchema>,
  cachedEtag?: string,
): Promise<Response> {
  assertItemExists(manifest.items, key);
  const { fingerprint, kind, uncheckedCount } = manifest.source;
  const isCacheable = version === fingerprint && !uncheckedCount && !isItemStale(manifest, key);
  const cacheControl = kind === 'folder' ? 'private, no-cache' : 'private, max-age=86400';
  const etag = `"${fingerprint}"`;
  const headers: Record<string, string> = isCacheable
    ? { 'Cache-Control': cacheControl, ETag: etag }
    : { 'Cache-Control': 'no-store' };
  if (isCacheable && cachedEtag === etag) return new Response(null, { status: 304, headers });
  const { bytes, mimeType } = await renderImage(manifest, key, { cacheDirectory, size });
  // The wasm build of sharp returns shared memory, which `Response` would convert to a string.
  return new Response(new Uint8Array(bytes), { headers: { ...headers, 'Content-Type': mimeType } });
}
