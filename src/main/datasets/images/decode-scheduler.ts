import type { Workers } from '@core/math/context';
import { task, type ImageReadFailure, type ImageBatch, type ImageJob } from './read-images.task';

// Schedules image decoding. JavaScript decoders run on worker threads; sharp uses libuv's thread
// pool.

interface DecodeSchedulerOptions {
  batch: Omit<ImageBatch, 'jobs'>;
  workers: Workers;
  /** Called with the number of images completed since the previous call. */
  onProgress(count: number): void;
}

/**
 * The cost range of one batch, in pixels plus `FILE_COST` per file. The maximum takes tens of
 * milliseconds.
 */
const BATCH_COST_RANGE = { min: 500_000, max: 8_000_000 };
const FILE_COST = 4000;
const IMAGES_PER_PACK = 64;

export async function decodeOnWorkers(
  jobs: ImageJob[],
  { batch, workers, onProgress }: DecodeSchedulerOptions,
): Promise<ImageReadFailure[]> {
  const chunks = splitIntoDecreasingChunks(jobs, workers.threadCount);
  const batches = chunks.map((chunk) => ({ ...batch, jobs: chunk }));
  return (await workers.map(task, batches, (_, index) => onProgress(chunks[index].length))).flat();
}

/**
 * Splits `jobs` into chunks of decreasing cost, so that all threads finish at about the same time.
 */
function splitIntoDecreasingChunks(jobs: ImageJob[], threadCount: number): ImageJob[][] {
  const chunks: ImageJob[][] = [];
  let remainingCost = jobs.reduce((sum, { cost }) => sum + FILE_COST + cost, 0);
  let remainingCapacity = 0;
  for (const job of jobs) {
    if (remainingCapacity <= 0) {
      chunks.push([]);
      remainingCapacity = Math.max(
        BATCH_COST_RANGE.min,
        Math.min(BATCH_COST_RANGE.max, remainingCost / (2 * threadCount)),
      );
    }
    chunks[chunks.length - 1].push(job);
    remainingCapacity -= FILE_COST + job.cost;
    remainingCost -= FILE_COST + job.cost;
  }
  return chunks;
}

/** Decodes with concurrent consumers, each of which takes the next job when it is idle. */
export async function decodeOnSharp(
  jobs: ImageJob[],
  { batch, workers, onProgress }: DecodeSchedulerOptions,
): Promise<ImageReadFailure[]> {
  const failures: ImageReadFailure[] = [];
  let nextIndex = 0;
  function* takeJobs(): Generator<ImageJob> {
    for (
      let takenCount = 0;
      takenCount < IMAGES_PER_PACK && nextIndex < jobs.length;
      takenCount++
    ) {
      yield jobs[nextIndex++];
      onProgress(1);
    }
  }
  // One extra consumer keeps all cores busy while JavaScript processes a result.
  const consumers = Array.from({ length: workers.threadCount + 1 }, async () => {
    while (nextIndex < jobs.length)
      failures.push(...(await task.run({ ...batch, jobs: takeJobs() })));
  });
  await Promise.all(consumers);
  return failures;
}
