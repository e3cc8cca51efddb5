import type { ForestTrainingData } from './training-data';
import { MAX_RANK_COUNT } from './ranks.task';
import type { NodeClassCounts, WeightedSample } from './sample';

// Scratch buffers, which every search resets. Positions form one linked list per rank, and a
// two-level bitset marks the ranks with a nonempty list.
const heads = new Int32Array(MAX_RANK_COUNT).fill(-1);
const rankBits = new Int32Array(MAX_RANK_COUNT / 32);
const wordBits = new Int32Array(MAX_RANK_COUNT / 1024);
/** The ranks of the current 32 positions. */
const rankBuffer = new Int32Array(32);

/**
 * Finds the best split of a node by Gini impurity, one column at a time. With L and R the class
 * weights of the two children, the best split maximizes the purity ΣL²/ΣL + ΣR²/ΣR.
 */
export class Splitter {
  /**
   * The best split so far lies between `rankBelow` and `rankAbove` of this column. −1 if there is
   * none.
   */
  column = -1;
  rankBelow = 0;
  rankAbove = 0;
  purity = -1;

  private start = 0;
  private end = 0;
  private readonly upperWeightByClass: Float64Array;
  private readonly nextPositions: Int32Array;

  /** @param classCounts Must describe the node that is being split. */
  constructor(
    private readonly trainingData: ForestTrainingData,
    private readonly sample: WeightedSample,
    private readonly classCounts: NodeClassCounts,
  ) {
    this.upperWeightByClass = new Float64Array(classCounts.weightByClass.length);
    this.nextPositions = new Int32Array(sample.rows.length);
  }

  /** Clears the best split and selects the positions [start, end). */
  resetNode(start: number, end: number): void {
    this.start = start;
    this.end = end;
    this.column = -1;
    this.purity = -1;
  }

  /** Evaluates every threshold of `column`. Returns false if it is constant in the node. */
  evaluateColumn(column: number): boolean {
    const rankBound = this.bucketByRank(column);
    return rankBound > 0 && this.scanThresholds(column, rankBound);
  }

  /**
   * Links the positions with a nonzero rank into per-rank lists, and returns an upper bound on
   * their ranks. Sparse data is mostly at rank 0; those rows are below every threshold and need no
   * visit.
   */
  private bucketByRank(column: number): number {
    const { ranks } = this.trainingData;
    const stride = this.trainingData.features.columnCount;
    const { nextPositions, start, end } = this;
    const { rows } = this.sample;
    let rankBound = 0;
    let linkedCount = 0;
    for (let batchStart = start; batchStart < end; batchStart += 32) {
      // The loads come first and are branch-free, so that the CPU overlaps their cache misses.
      const batchSize = Math.min(32, end - batchStart);
      let nonZeroMask = 0;
      let batchOffset = 0;
      for (; batchOffset + 4 <= batchSize; batchOffset += 4) {
        const a = ranks[column + rows[batchStart + batchOffset] * stride];
        const b = ranks[column + rows[batchStart + batchOffset + 1] * stride];
        const c = ranks[column + rows[batchStart + batchOffset + 2] * stride];
        const d = ranks[column + rows[batchStart + batchOffset + 3] * stride];
        rankBuffer[batchOffset] = a;
        rankBuffer[batchOffset + 1] = b;
        rankBuffer[batchOffset + 2] = c;
        rankBuffer[batchOffset + 3] = d;
        nonZeroMask |=
          (+(a > 0) | (+(b > 0) << 1) | (+(c > 0) << 2) | (+(d > 0) << 3)) << batchOffset;
      }
      for (; batchOffset < batchSize; batchOffset++) {
        nonZeroMask |=
          +(
            (rankBuffer[batchOffset] = ranks[column + rows[batchStart + batchOffset] * stride]) > 0
          ) << batchOffset;
      }
      for (; nonZeroMask !== 0; nonZeroMask ^= 1 << batchOffset, linkedCount++) {
        batchOffset = 31 - Math.clz32(nonZeroMask);
        const rank = rankBuffer[batchOffset];
        nextPositions[batchStart + batchOffset] = heads[rank];
        heads[rank] = batchStart + batchOffset;
        rankBits[rank >> 5] |= 1 << rank;
        wordBits[rank >> 10] |= 1 << (rank >> 5);
        rankBound |= rank;
      }
    }
    if (linkedCount > 0 && linkedCount < end - start) {
      rankBits[0] |= 1;
      wordBits[0] |= 1;
    }
    return rankBound;
  }

  /**
   * Moves rows to the right child in descending rank order, evaluating each threshold and clearing
   * the lists.
   */
  private scanThresholds(column: number, rankBound: number): boolean {
    const { nextPositions, upperWeightByClass, classCounts } = this;
    const { weightByClass, totalWeight, sumOfSquares } = classCounts;
    const { labels, weights } = this.sample;
    for (let index = 0; index < classCounts.presentClassCount; index++)
      upperWeightByClass[classCounts.labels[index]] = 0;
    let upperWeight = 0;
    let upperSquares = 0;
    let lowerSquares = sumOfSquares;
    let previousRank = -1;
    let hasMultipleRanks = false;
    for (let group = rankBound >> 10; group >= 0; group--) {
      for (let wordMask = wordBits[group]; wordMask !== 0;) {
        const wordIndex = (group << 5) | (31 - Math.clz32(wordMask));
        wordMask ^= 1 << wordIndex;
        for (let bits = rankBits[wordIndex]; bits !== 0;) {
          const rank = (wordIndex << 5) | (31 - Math.clz32(bits));
          bits ^= 1 << rank;
          if (previousRank >= 0) {
            hasMultipleRanks = true;
            const lowerWeight = totalWeight - upperWeight;
            const purityNumerator = lowerSquares * upperWeight + upperSquares * lowerWeight;
            if (purityNumerator > this.purity * lowerWeight * upperWeight) {
              this.purity = purityNumerator / (lowerWeight * upperWeight);
              this.column = column;
              this.rankBelow = rank;
              this.rankAbove = previousRank;
            }
          }
          for (let position = heads[rank]; position >= 0;) {
            const label = labels[position];
            const rowWeight = weights[position];
            const previousWeight = upperWeightByClass[label];
            upperSquares += rowWeight * (2 * previousWeight + rowWeight);
            lowerSquares -= rowWeight * (2 * (weightByClass[label] - previousWeight) - rowWeight);
            upperWeight += rowWeight;
            position = nextPositions[position];
            upperWeightByClass[label] = previousWeight + rowWeight;
          }
          heads[rank] = -1;
          previousRank = rank;
        }
        rankBits[wordIndex] = 0;
      }
      wordBits[group] = 0;
    }
    return hasMultipleRanks;
  }
}
