import { existsSync } from 'node:fs';
import { restoreBackup, type RestoreResult } from '../storage/database/recovery';
import { Project } from './project';
import type { ReadablePath } from '../platform/path-policy';

/**
 * Restores a corrupt project from its latest backup, omitting the runs that have been deleted
 * since. Read access is sufficient, as it is for opening and editing an existing project.
 */
export function restoreProject(directory: ReadablePath): RestoreResult {
  const restoreResult = restoreBackup(directory);
  const project = new Project(directory);
  try {
    const { runs } = project;
    for (const { id } of runs.list()) if (!existsSync(runs.getDirectory(id))) runs.remove(id);
  } finally {
    project.close();
  }
  return restoreResult;
}
