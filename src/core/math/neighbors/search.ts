import type { Matrix } from '../matrix/matrix';

/**
 * One query's nearest row indices and their reduced distances, both of shape [k], nearest first.
 */
export interface QueryResult {
  rows: Int32Array;
  costs: Float64Array;
}

/**
 * A search in progress. Both matrices have the same value type, and `train` has at least `k` rows.
 */
export interface NeighborSearch {
  train: Matrix;
  queries: Matrix;
  k: number;
  /** Receives the final result for the query at row index `query`. */
  onQueryResult(query: number, result: QueryResult): void;
}
