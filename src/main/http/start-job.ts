import type { Context } from 'hono';
import type { ComputeClient, JobOptions } from '../compute/client';
import type { Project } from '../project/project';
import { refreshManifest } from '../project/file-check';
import type { ProjectEnv } from './validation';
import type { JobStatus } from '@core/contracts/types';
import type { ComputeQueue } from '../project/project-manager';

interface StartJobOptions {
  title: string;
  queue?: ComputeQueue;
  isResumable?: boolean;
  /** Set if the job is itself a rescan. */
  isRescan?: boolean;
}

/**
 * Starts a background job on the request's project. In the `jobs` queue, it first rescans for
 * changed files.
 */
export function startJob<Result>(
  { env: { projectManager }, var: { project } }: Pick<Context<ProjectEnv>, 'env' | 'var'>,
  { title, queue = 'batch', isResumable = false, isRescan = false }: StartJobOptions,
  execute: (
    project: Project,
    compute: ComputeClient,
    jobOptions: Required<JobOptions>,
  ) => Promise<Result>,
): JobStatus<Result> {
  return projectManager.jobs.start(
    title,
    { projectId: project.id, isResumable },
    async (jobOptions) => {
      if (queue === 'batch' && !isRescan) await refreshManifest(project);
      return execute(project, projectManager.queues[queue], jobOptions);
    },
  );
}
