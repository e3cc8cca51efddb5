import { scanSource } from '../datasets/scan-source';
import type { DatasetManifest, ImageIdentities } from '../datasets/manifest';
import type { JobHost } from '../compute/protocol';

/** Rescans a dataset. Returns null if nothing has changed. */
export async function job(
  {
    previous: previousManifest,
    cacheDirectory,
    identities,
  }: { previous: DatasetManifest; cacheDirectory: string; identities: ImageIdentities },
  host: JobHost,
): Promise<DatasetManifest | null> {
  const { path, options } = previousManifest.source;
  const manifest = await scanSource(path, options, {
    previous: previousManifest,
    cacheDirectory,
    identities,
    report: host.createContext(0).reportProgress,
  });
  return manifest === previousManifest ? null : manifest;
}

declare module '../compute/protocol' {
  interface JobRegistry {
    scan: typeof job;
  }
}
