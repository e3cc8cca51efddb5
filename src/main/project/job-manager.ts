import type { JobOptions } from '../compute/client';
import { toErrorResponse, NotFoundError } from '../platform/error-response';
import type { JobStatus } from '@core/contracts/types';

const MAX_FINISHED_JOBS = 20;

export interface JobOwner {
  projectId: string;
  /** Whether a reloaded page resumes polling the job, as for training. */
  isResumable: boolean;
}

interface JobEntry {
  status: JobStatus;
  owner: JobOwner | null;
  controller: AbortController;
}

/** Tracks long-running jobs, which outlive the requests that start them. */
export class JobManager {
  private readonly entries = new Map<number, JobEntry>();
  // Seeded from the clock, so that an id held by a page never matches a later process's job.
  private lastId = Date.now();

  start<Result>(
    title: string,
    owner: JobOwner | null,
    runJob: (jobOptions: Required<JobOptions>) => Promise<Result>,
  ): JobStatus<Result> {
    const controller = new AbortController();
    const status: JobStatus<Result> = {
      id: ++this.lastId,
      title,
      state: 'running',
      step: 'Starting',
      fraction: null,
      losses: [],
      result: null,
      failure: null,
    };
    this.pruneFinishedJobs();
    this.entries.set(status.id, { status, owner, controller });
    const reportProgress: JobOptions['reportProgress'] = ({ step, fraction, loss }) => {
      if (step !== undefined && step !== status.step) {
        status.step = step;
        status.fraction = null;
      }
      if (fraction !== undefined) status.fraction = fraction;
      if (loss !== undefined) status.losses.push(loss);
    };
    void (async () => {
      try {
        status.result = await runJob({ signal: controller.signal, reportProgress });
        if (status.state === 'running') status.state = 'done';
      } catch (error) {
        if (status.state !== 'running') return;
        status.state = 'failed';
        status.failure = toErrorResponse(error);
      }
    })();
    return status;
  }

  get(id: number): JobStatus {
    return this.getEntry(id).status;
  }

  listResumable(projectId: string): JobStatus[] {
    return [...this.entries.values()]
      .filter(
        ({ owner, status }) =>
          owner?.projectId === projectId && owner.isResumable && status.state === 'running',
      )
      .map(({ status }) => status);
  }

  cancelAll(projectId: string): void {
    for (const [id, { owner }] of this.entries) if (owner?.projectId === projectId) this.cancel(id);
  }

  cancel(id: number): JobStatus {
    const { status, controller } = this.getEntry(id);
    if (status.state === 'running') {
      status.state = 'cancelled';
      controller.abort();
    }
    return status;
  }

  private getEntry(id: number): JobEntry {
    const entry = this.entries.get(id);
    if (!entry) throw new NotFoundError('This work was interrupted. Start it again.');
    return entry;
  }

  private pruneFinishedJobs(): void {
    const finishedJobs = [...this.entries].filter(([, { status }]) => status.state !== 'running');
    for (const [id] of finishedJobs.slice(0, -MAX_FINISHED_JOBS)) this.entries.delete(id);
  }
}
