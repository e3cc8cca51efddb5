import { setImmediate } from 'node:timers/promises';
import type { Task } from '@core/math/context';
import { InputError, getErrorMessage } from '@core/util/errors';

/** The state of one `map` call, which all threads receive. */
export interface TaskBatch {
  taskName: string;
  inputs: unknown[];
  /** The index of the next unclaimed input, as one element in shared memory. */
  nextIndex: Int32Array;
}

/**
 * An error as plain data, since structured cloning loses its class and, for some kinds, its
 * message.
 */
export interface SerializedError {
  message: string;
  stack?: string;
  isInputError: boolean;
}

export type TaskResult = { index: number; output: unknown } | { failure: SerializedError };

/**
 * Claims and runs inputs until none remain, which balances the load among threads. Reports errors
 * through `onResult`.
 */
export async function drainTaskQueue(
  task: Task<unknown, unknown>,
  { inputs, nextIndex }: TaskBatch,
  onResult: (result: TaskResult) => void,
): Promise<void> {
  try {
    for (let index; (index = Atomics.add(nextIndex, 0, 1)) < inputs.length;) {
      onResult({ index, output: await task.run(inputs[index]) });
      // Yield, to receive other threads' results and to send progress.
      await setImmediate();
    }
  } catch (error) {
    const stack = error instanceof Error ? error.stack : undefined;
    const isInputError = error instanceof InputError;
    onResult({ failure: { message: getErrorMessage(error), stack, isInputError } });
  }
}
