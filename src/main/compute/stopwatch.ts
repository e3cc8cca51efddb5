import type { Phase } from '@core/util/progress';

/** Accumulates elapsed time per phase. Time in a nested phase counts only for that phase. */
export class Stopwatch {
  readonly seconds: Record<Phase, number> = { load: 0, features: 0, fit: 0, predict: 0 };
  private readonly activePhases: Phase[] = [];
  private lastUpdateMs = 0;

  async measurePhase<Result>(phase: Phase, operation: () => Promise<Result>): Promise<Result> {
    this.accumulateElapsedTime();
    this.activePhases.push(phase);
    try {
      return await operation();
    } finally {
      this.accumulateElapsedTime();
      this.activePhases.splice(this.activePhases.lastIndexOf(phase), 1);
    }
  }

  private accumulateElapsedTime(): void {
    const now = performance.now();
    const phase = this.activePhases.at(-1);
    if (phase) this.seconds[phase] += (now - this.lastUpdateMs) / 1000;
    this.lastUpdateMs = now;
  }
}
