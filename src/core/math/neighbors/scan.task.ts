import type { Task } from '../context';
import { splitIntoRowBlocks, getRow, type Matrix } from '../matrix/matrix';
import { createNorm } from './norms';
import type { QueryResult } from './search';
import { TopKCandidates } from './top-k-candidates';

interface BruteForceInput {
  train: Matrix;
  queries: Matrix;
  k: number;
  p: number;
}

/** Block size at which training rows stay in the CPU cache between queries. */
const VALUES_PER_CACHE_BLOCK = 2 ** 16;

/** Brute-force k-nearest-neighbor search. Returns one result per query row. */
export const task: Task<BruteForceInput, QueryResult[]> = {
  name: 'scan',
  run({ train, queries, k, p }) {
    const { reducedDistance } = createNorm(p);
    const candidateLists = Array.from({ length: queries.rowCount }, () => new TopKCandidates(k));
    const blocks = splitIntoRowBlocks(train, Math.ceil(VALUES_PER_CACHE_BLOCK / train.columnCount));
    for (const { start, rowCount, values } of blocks) {
      candidateLists.forEach((candidates, index) => {
        const query = getRow(queries, index);
        for (let row = 0; row < rowCount; row++) {
          candidates.insertCandidate(
            start + row,
            reducedDistance(query, values, row * train.columnCount, candidates.limit),
          );
        }
      });
    }
    return candidateLists;
  },
};
