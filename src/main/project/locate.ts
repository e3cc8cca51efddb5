import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '@core/util/errors';
import { listDirectory } from '../platform/files';
import { resolveSourcePath } from '../datasets/paths';
import { containsProject, isProjectCorrupt } from '../storage/database/recovery';
import {
  DATABASE_FILE,
  getDefaultProjectDirectory,
  getProjectsDirectory,
} from '../platform/project-paths';
import { isDatasetPresent, Project } from './project';
import { listRecentProjects } from './recent';
import type { ReadablePath } from '../platform/path-policy';

/** Returns the real project directory if `path` is one or is its database file. */
export function resolveProjectDirectory(path: string): string | undefined {
  const directory = basename(path) === DATABASE_FILE ? dirname(path) : path;
  return containsProject(directory) ? realpathSync(directory) : undefined;
}

/** Returns the existing or default project directory for the dataset at `path`. */
export function getDirectoryForDataset(path: string): string {
  const recentProjects = listRecentProjects();
  const matchingProject = recentProjects.find((entry) => entry.path === path);
  if (matchingProject) return matchingProject.directory;
  // A project whose dataset has moved still occupies the default directory of this path.
  const occupiedDirectories = new Set(recentProjects.map(({ directory }) => directory));
  const defaultDirectory = getDefaultProjectDirectory(path);
  let directory = defaultDirectory;
  for (
    let suffix = 2;
    occupiedDirectories.has(resolveProjectDirectory(directory) ?? '');
    suffix++
  ) {
    directory = `${defaultDirectory}-${suffix}`;
  }
  return directory;
}

/** Returns the project directory of `path`, which is a project or a dataset. */
export function findProjectDirectory(path: ReadablePath): string | undefined {
  return (
    resolveProjectDirectory(path) ??
    resolveProjectDirectory(getDirectoryForDataset(resolveSourcePath(path)))
  );
}

/**
 * Returns the project directory that a command refers to, even if its dataset is missing.
 *
 * @throws InputError if there is no project, or `requestedDirectory` belongs to another dataset.
 */
export function locateProject(path: string, requestedDirectory: string | undefined): string {
  const datasetPath = isDatasetPresent(path) ? resolveSourcePath(path) : resolve(path);
  const directDirectory = resolveProjectDirectory(path);
  const directory =
    directDirectory ??
    resolveProjectDirectory(requestedDirectory ?? getDirectoryForDataset(datasetPath));
  if (!directory) {
    throw new InputError(
      `${requestedDirectory ?? path} has no project. "offdiag project" lists them.`,
    );
  }
  const storedDatasetPath =
    directDirectory || !requestedDirectory || isProjectCorrupt(directory)
      ? undefined
      : readDatasetPath(directory);
  if (storedDatasetPath && storedDatasetPath !== datasetPath && isDatasetPresent(storedDatasetPath))
    throw createDatasetMismatchError(directory, storedDatasetPath);
  return directory;
}

export function createDatasetMismatchError(directory: string, datasetPath: string): InputError {
  return new InputError(
    `${directory} is the project of other data, ${datasetPath}. Choose another project folder.`,
  );
}

/** Lists the recent projects' directories, then the others in the default projects directory. */
export function listProjectDirectories(): string[] {
  const projectsDirectory = getProjectsDirectory();
  const defaultDirectories = listDirectory(projectsDirectory).flatMap(
    (name) => resolveProjectDirectory(join(projectsDirectory, name)) ?? [],
  );
  return [
    ...new Set([...listRecentProjects().map(({ directory }) => directory), ...defaultDirectories]),
  ];
}

function readDatasetPath(directory: string): string | undefined {
  const project = new Project(directory);
  const path = project.storedManifest?.source.path;
  project.close();
  return path;
}
