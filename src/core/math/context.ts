import type { Progress } from '../util/progress';
import type { TensorBackend } from './graph/tensor-backend';

/**
 * A unit of work that may run on a worker thread. It must be the export `task` of a file named
 * `<name>.task.ts`, from which the worker loads it.
 */
export interface Task<Input, Output> {
  name: string;
  run(input: Input): Output | Promise<Output>;
}

export interface Workers {
  /** Number of threads that run tasks, including the calling thread. */
  threadCount: number;
  /**
   * Runs `task` on each input and returns the outputs in input order. Every thread receives a clone
   * of all inputs, so large arrays belong in shared memory.
   * @param onOutput Called as each input completes, in any order.
   */
  map<Input, Output>(
    task: Task<Input, Output>,
    inputs: Input[],
    onOutput?: (output: Output, index: number) => void,
  ): Promise<Output[]>;
}

/** The services that the host process provides to numeric code. */
export interface MathContext {
  backend: TensorBackend;
  workers: Workers;
  /** Reports progress. The host batches reports, so this can be called on every iteration. */
  reportProgress(progress: Progress): void;
}
