import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PRIVATE_FILE_MODE, writeFileAtomic, type FileContent } from '../platform/files';

export const THUMBNAILS_DIRECTORY = 'thumbnails';

/** Writes a cache file atomically, and creates its directory. */
export async function writeCacheFile(path: string, content: FileContent): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, content, { mode: PRIVATE_FILE_MODE });
}

export async function listCacheEntries(directory: string): Promise<string[]> {
  return existsSync(directory) ? readdir(directory) : [];
}

/** Removes the files in `directory` whose name up to the first dot is not in `versionHashes`. */
export async function pruneCacheDirectory(
  directory: string,
  versionHashes: ReadonlySet<string>,
): Promise<void> {
  for (const name of await listCacheEntries(directory)) {
    if (!versionHashes.has(name.split('.')[0])) await rm(join(directory, name), { force: true });
  }
}

/**
 * Runs `operation`. If it throws, removes the cache directory and those of its parents that it
 * created.
 */
export async function withCleanupOnError<T>(
  cacheDirectory: string,
  operation: () => Promise<T>,
): Promise<T> {
  const missingDirectories: string[] = [];
  for (let directory = cacheDirectory; !existsSync(directory); directory = dirname(directory)) {
    if (missingDirectories.includes(directory)) break;
    missingDirectories.push(directory);
  }
  try {
    return await operation();
  } catch (error) {
    if (missingDirectories.length > 0) await rm(cacheDirectory, { recursive: true, force: true });
    // `rmdir` fails for a non-empty parent, which another process is using.
    for (const parent of missingDirectories.slice(1)) await rmdir(parent).catch(() => {});
    throw error;
  }
}
