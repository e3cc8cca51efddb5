import type { IterationResult } from '../analysis/active-learning/iteration';

export interface IterationResponse extends IterationResult {
  /** The size of the validation sample. */
  validationSize: number;
  /** How many validation items are skipped or unsure, and so missing from the accuracy. */
  unansweredCount: number;
  /** Whether another iteration would enlarge the candidate pool, even with no new label. */
  isPoolGrowing: boolean;
}
