import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readdirSync,
  realpathSync,
  statSync,
  type Dirent,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { InputError } from '@core/util/errors';
import {
  isWithinDirectory,
  writeFileAtomic,
  type FileContent,
  resolveRealPath,
} from '../platform/files';
import { getStorageCategory } from '../platform/project-paths';
import type { WritablePath } from '../platform/path-policy';
import type { Project } from './project';

export interface ExportOptions {
  /** Whether an existing file may be replaced. */
  force?: boolean;
}

/**
 * Validates an output file. Call it before any long work.
 *
 * @param inputPaths Files and directories that the command reads besides the project's data.
 * @returns The directory entry that writing `file` creates or replaces.
 * @throws InputError if `file` is inside an input, belongs to the project, or exists without `force`.
 */
export function validateExportFile(
  project: Project,
  file: WritablePath,
  { force }: ExportOptions,
  inputPaths: string[] = [],
): string {
  const realPath = assertNotInDataset(project, file, inputPaths);
  accessSync(dirname(file), constants.W_OK);
  const entryPath = resolveEntry(file);
  const projectDirectory = resolveRealPath(project.directory);
  if ([realPath, entryPath].some((path) => getStorageCategory(relative(projectDirectory, path)))) {
    throw new InputError(`${file} is one of the project’s own files. Name another file.`);
  }
  if (/[\\/]$/.test(file) || statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new InputError(`${file} is not an ordinary file. Name another.`);
  }
  if (!force && lstatSync(file, { throwIfNoEntry: false })) {
    throw new InputError(`${file} already exists. Name another file, or replace it (--force).`);
  }
  return entryPath;
}

/**
 * Rejects an output `path` inside the project's data or `inputPaths`, or inside a target of their
 * symbolic links.
 *
 * @returns `path` with its symbolic links resolved.
 */
export function assertNotInDataset(
  { manifest: { source } }: Project,
  path: WritablePath,
  inputPaths: string[] = [],
): string {
  // An array's label file is a sibling of the file that was opened.
  const arrayFiles = source.kind === 'array' ? source.details.files : [];
  const roots = listRealRoots([source.path, ...arrayFiles.map((file) => file.path), ...inputPaths]);
  const realPath = resolveRealPath(path);
  const candidates = [realPath, resolveEntry(path)];
  if (roots.some((root) => candidates.some((candidate) => isWithinDirectory(root, candidate)))) {
    throw new InputError(`${path} is inside the data, which is never changed. Name another place.`);
  }
  return realPath;
}

/** Writes an exported file atomically. */
export function writeExportFile(file: WritablePath, content: FileContent): Promise<void> {
  return writeFileAtomic(file, content, { flush: true });
}

/** Resolves the parent as the kernel does, where `link/..` is the parent of the link's target. */
function resolveEntry(path: string): string {
  const parent = dirname(path);
  return existsSync(parent)
    ? join(realpathSync.native(parent), basename(path))
    : resolveRealPath(path);
}

/**
 * Lists the real paths of the `paths` that exist, and of the symbolic links' targets below them.
 */
function listRealRoots(paths: string[]): string[] {
  const roots = new Set(paths.filter(existsSync).map((path) => realpathSync.native(path)));
  const directories = new Set(roots);
  for (const directory of directories) {
    for (const entry of listVisibleEntries(directory)) {
      if (entry.isDirectory()) directories.add(resolve(directory, entry.name));
      if (!entry.isSymbolicLink()) continue;
      const target = resolveRealPath(join(directory, entry.name));
      // A link to an ancestor is a cycle, and adds no data.
      if (isWithinDirectory(target, directory)) continue;
      roots.add(target);
      directories.add(target);
    }
  }
  return [...roots];
}

/** Lists the entries that are not hidden. Returns none if `path` is a file or is unreadable. */
function listVisibleEntries(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  } catch {
    return [];
  }
}
