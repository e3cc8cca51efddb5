import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';

/** Tasks enqueued within this time of a batch's first task belong to that batch. */
const BATCH_WINDOW_MS = 200;

/**
 * Limits render concurrency, so that the first results arrive early. The newest batch has priority,
 * since the user has scrolled past the older ones.
 */
export class RenderQueue {
  private readonly queue: PQueue;
  private batchStartMs = -Infinity;

  constructor(concurrency: number) {
    this.queue = new PQueue({ concurrency });
  }

  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const now = performance.now();
    if (now - this.batchStartMs >= BATCH_WINDOW_MS) this.batchStartMs = now;
    return this.queue.add(task, { priority: this.batchStartMs });
  }
}

export const renderQueue = new RenderQueue(availableParallelism() + 1);
