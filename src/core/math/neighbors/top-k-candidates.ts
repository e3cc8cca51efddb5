import type { QueryResult } from './search';

/** Keeps the k lowest-cost rows inserted so far. Ties go to the lower row index. */
export class TopKCandidates implements QueryResult {
  /** Row indices by ascending cost, of shape [k]. */
  readonly rows: Int32Array;
  readonly costs: Float64Array;

  constructor(size: number) {
    this.rows = new Int32Array(size).fill(2 ** 31 - 1);
    this.costs = new Float64Array(size).fill(Infinity);
  }

  /** The k-th lowest cost. Rows with a higher cost are rejected. */
  get limit(): number {
    return this.costs[this.costs.length - 1];
  }

  insertCandidate(row: number, cost: number): void {
    const { rows, costs } = this;
    let index = rows.length - 1;
    if (!this.ranksBefore(row, cost, index)) return;
    for (; index > 0 && this.ranksBefore(row, cost, index - 1); index--) {
      rows[index] = rows[index - 1];
      costs[index] = costs[index - 1];
    }
    rows[index] = row;
    costs[index] = cost;
  }

  private ranksBefore(row: number, cost: number, index: number): boolean {
    return cost < this.costs[index] || (cost === this.costs[index] && row < this.rows[index]);
  }
}
