import { availableParallelism } from 'node:os';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Task, Workers } from '@core/math/context';
import { InputError, getErrorMessage } from '@core/util/errors';
import {
  drainTaskQueue,
  type SerializedError,
  type TaskResult,
  type TaskBatch,
} from './task-batch';

/**
 * Creates a pool that distributes tasks among the calling thread and lazily started workers.
 *
 * @param entryPath The path of the built worker script.
 * @param threadCount Includes the calling thread.
 */
export function createWorkerPool(
  entryPath: string,
  threadCount: number = availableParallelism(),
): Workers {
  const workerByIndex = new Map<number, Worker>();
  /** The `reject` function of each unfinished `map` call. */
  const pendingRejections = new Set<(error: Error) => void>();

  /**
   * Starts a worker. If it exits, its claimed inputs are lost, so all pending calls fail. The next
   * call replaces it.
   */
  function startWorker(workerIndex: number): Worker {
    const worker = new Worker(entryPath);
    let cause: unknown;
    worker.on('error', (error) => (cause = error));
    worker.on('exit', (code) => {
      workerByIndex.delete(workerIndex);
      const reason = cause ? getErrorMessage(cause) : `exit code ${code}`;
      pendingRejections.forEach((rejectCall) =>
        rejectCall(new Error(`A worker thread stopped: ${reason}`, { cause })),
      );
    });
    workerByIndex.set(workerIndex, worker);
    return worker;
  }

  async function map<Input, Output>(
    task: Task<Input, Output>,
    inputs: Input[],
    onOutput?: (output: Output, index: number) => void,
  ): Promise<Output[]> {
    if (inputs.length === 0) return [];
    const nextIndex = new Int32Array(new SharedArrayBuffer(4));
    const batch: TaskBatch = { taskName: task.name, inputs, nextIndex };
    const outputs = new Array<Output>(inputs.length);
    const workerCount = Math.min(threadCount, inputs.length) - 1;
    const channels = Array.from({ length: workerCount }, () => new MessageChannel());
    let pendingCount = inputs.length;
    let rejectCall!: (error: unknown) => void;
    try {
      return await new Promise<Output[]>((resolve, reject) => {
        pendingRejections.add((rejectCall = reject));
        const handleResult = (result: TaskResult): void => {
          if (!pendingRejections.has(reject)) return;
          try {
            if ('failure' in result) throw deserializeError(result.failure);
            outputs[result.index] = result.output as Output;
            onOutput?.(outputs[result.index], result.index);
            if (--pendingCount === 0) resolve(outputs);
          } catch (error) {
            reject(error);
          }
        };
        channels.forEach(({ port1, port2 }, workerIndex) => {
          const worker = workerByIndex.get(workerIndex) ?? startWorker(workerIndex);
          worker.ref();
          worker.postMessage({ batch, port: port2 }, [port2]);
          port1.on('message', handleResult).on('messageerror', reject);
        });
        void drainTaskQueue(task, batch, handleResult);
      });
    } finally {
      // After a failure, prevent all threads from claiming another input.
      Atomics.store(nextIndex, 0, inputs.length);
      pendingRejections.delete(rejectCall);
      channels.forEach(({ port1 }) => port1.close());
      // Idle workers must not keep the process alive.
      if (pendingRejections.size === 0) workerByIndex.forEach((worker) => worker.unref());
    }
  }

  return { threadCount, map };
}

function deserializeError({ message, stack, isInputError }: SerializedError): Error {
  return Object.assign(isInputError ? new InputError(message) : new Error(message), { stack });
}
