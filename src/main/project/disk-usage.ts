import { lstat, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { assertNotOpen } from '../storage/database/connection';
import { assertSupportedFormat } from '../storage/database/recovery';
import {
  BACKUPS_DIRECTORY,
  getCacheDirectory,
  getDatabasePath,
  getStorageCategory,
  RUNS_DIRECTORY,
} from '../platform/project-paths';
import type { StorageCategory } from '../platform/project-paths';
import { removeRecentProject } from './recent';

/** Sizes in bytes. */
export type ProjectSize = Record<StorageCategory | 'cache' | 'total', number>;

export async function computeProjectSize(directory: string): Promise<ProjectSize> {
  const [managedFiles, cache] = [
    await listManagedFiles(directory),
    await sumFileSizes(await listFiles(getCacheDirectory(directory))),
  ];
  const [labels, runs, backups] = await Promise.all(
    [managedFiles.labels, managedFiles.runs, managedFiles.backups].map(sumFileSizes),
  );
  return { labels, runs, backups, cache, total: labels + runs + backups + cache };
}

/**
 * Deletes the project's cache. It is safe while the project is open: a cache miss recomputes the
 * file.
 */
export async function clearCache(directory: string): Promise<void> {
  assertSupportedFormat(directory);
  await removeCache(directory);
}

/** Deletes the files that Offdiag created, and the directories that become empty. */
export async function deleteProject(directory: string): Promise<void> {
  assertSupportedFormat(directory);
  assertNotOpen(getDatabasePath(directory));
  await removeCache(directory);
  const managedFiles = await listManagedFiles(directory);
  // The database is deleted last, so that an interrupted deletion can be repeated.
  for (const file of [...managedFiles.runs, ...managedFiles.backups, ...managedFiles.labels])
    await rm(file, { force: true });
  removeRecentProject(directory);
  const directories = [
    ...managedFiles.runs.map(dirname),
    join(directory, RUNS_DIRECTORY),
    join(directory, BACKUPS_DIRECTORY),
  ];
  for (const emptiedDirectory of [...directories, directory])
    await rmdir(emptiedDirectory).catch(() => {});
}

function removeCache(directory: string): Promise<void> {
  return rm(getCacheDirectory(directory), { recursive: true, force: true, maxRetries: 3 });
}

/**
 * Lists the files that Offdiag created. The user's directory, `runs` and `backups` may contain
 * others.
 */
async function listManagedFiles(directory: string): Promise<Record<StorageCategory, string[]>> {
  const files = [
    ...(await listFiles(directory, 0)),
    ...(await listFiles(join(directory, BACKUPS_DIRECTORY), 0)),
    ...(await listFiles(join(directory, RUNS_DIRECTORY), 1)),
  ];
  const filterByCategory = (category: StorageCategory): string[] =>
    files.filter((file) => getStorageCategory(relative(directory, file)) === category);
  return {
    labels: filterByCategory('labels'),
    runs: filterByCategory('runs'),
    backups: filterByCategory('backups'),
  };
}

/** Lists files recursively, without following symbolic links. */
async function listFiles(directory: string, depth: number = Infinity): Promise<string[]> {
  const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
  const fileLists = entries.map((entry) => {
    const path = join(directory, entry.name);
    if (entry.isFile()) return [path];
    return entry.isDirectory() && depth > 0 ? listFiles(path, depth - 1) : [];
  });
  return (await Promise.all(fileLists)).flat();
}

/** Sums the file sizes in bytes. A file that another process has just deleted counts as 0. */
async function sumFileSizes(files: string[]): Promise<number> {
  let byteCount = 0;
  for (const file of files) byteCount += (await lstat(file).catch(() => null))?.size ?? 0;
  return byteCount;
}
