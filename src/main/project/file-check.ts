import type { ComputeClient, JobOptions } from '../compute/client';
import { toErrorResponse } from '../platform/error-response';
import { rescanDataset } from './open';
import type { Project } from './project';

/**
 * Rescans image files that may have changed while the project was open, so that no job reads stale
 * cached content. Concurrent calls share one rescan. An error is recorded in `project.validation`.
 */
export async function refreshManifest(project: Project): Promise<void> {
  const { validation } = project;
  // A running file check also rescans, and the jobs that depend on it wait for it.
  if (
    validation.checkStatus === 'running' ||
    project.manifest.source.kind !== 'folder' ||
    project.problem
  )
    return;
  await validation.coalesceRescan(async () => {
    try {
      await rescanDataset(project);
    } catch (error) {
      validation.recordScanResult(toErrorResponse(error).message);
    }
  });
}

/** Checks every source file in a compute process, so that a slow disk never blocks the window. */
export async function checkFiles(
  project: Project,
  compute: ComputeClient,
  jobOptions: JobOptions,
): Promise<void> {
  const { cacheDirectory } = project;
  try {
    await project.updateManifest(async (previousManifest = project.manifest) => {
      if (previousManifest.source.uncheckedCount) await project.recordIdentities();
      const identities = project.identities.exportAll();
      const manifest = await compute.run(
        'scan',
        { previous: previousManifest, cacheDirectory, identities },
        jobOptions,
      );
      return manifest ?? previousManifest;
    });
    project.validation.recordScanResult(null);
    project.recordIdentitiesInBackground();
  } catch (error) {
    project.validation.recordScanResult(toErrorResponse(error).message);
  }
}
