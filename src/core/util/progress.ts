export type Phase = 'load' | 'features' | 'fit' | 'predict';

export interface Progress {
  /** Display text, such as "Reading images". */
  step?: string;
  /** The completed fraction of the step, if known. */
  fraction?: number;
  /** The next point of the training loss curve. */
  loss?: number;
}

/**
 * Creates a context that reports progress as one of `subtaskCount` equal subtasks. Only the first
 * subtask reports losses.
 * @param noun The name of a subtask in the progress text, as in "Fold 2 of 5".
 * @param subtaskIndex Zero-based.
 */
export function createSubtaskContext<
  ParentContext extends { reportProgress(progress: Progress): void },
>(context: ParentContext, noun: string, subtaskIndex: number, subtaskCount: number): ParentContext {
  const title = `${noun} ${subtaskIndex + 1} of ${subtaskCount}`;
  context.reportProgress({ step: title, fraction: subtaskIndex / subtaskCount });
  return {
    ...context,
    reportProgress: ({ step, fraction, loss }: Progress) =>
      context.reportProgress({
        step: step && `${title}: ${step}`,
        fraction:
          step || fraction !== undefined
            ? (subtaskIndex + (fraction ?? 0)) / subtaskCount
            : undefined,
        loss: subtaskIndex === 0 ? loss : undefined,
      }),
  };
}
