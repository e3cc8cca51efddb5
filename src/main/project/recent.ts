import type { RecentProject } from '@core/contracts/types';
import { NotFoundError } from '../platform/error-response';
import { containsProject } from '../storage/database/recovery';
import { JsonFileStore } from '../platform/json-file-store';
import { getProjectId } from '../platform/project-paths';
import type { Project } from './project';
import { recentProjectCodec } from '../storage/codecs/user-data';
import type { AuthorizedProjectId } from '../platform/path-policy';

const recentProjectStore = new JsonFileStore('recent', recentProjectCodec);

/** Lists the recent projects that still exist, the latest first. */
export function listRecentProjects(): RecentProject[] {
  return recentProjectStore
    .list()
    .filter(({ directory }) => containsProject(directory))
    .sort((a, b) => b.openedAt.localeCompare(a.openedAt));
}

export function getRecentProject(id: AuthorizedProjectId): RecentProject {
  const entry = listRecentProjects().find((project) => project.id === id);
  if (!entry) throw new NotFoundError('This project is no longer here. Open its data again.');
  return entry;
}

export function addRecentProject({ id, directory, manifest: { source, items } }: Project): void {
  recentProjectStore.put(id, {
    id,
    directory,
    name: source.name,
    path: source.path,
    itemCount: items.count - items.missingKeys.length,
    openedAt: new Date().toISOString(),
  });
}

/** Removes the project from the recent list, without deleting it. */
export function removeRecentProject(directory: string): void {
  recentProjectStore.remove(getProjectId(directory));
}
