import { BYTE_VALUES, type MatrixValues } from '../../math/matrix/matrix';

/**
 * A decision tree that stores only its splits. A non-negative link is a split index, and a negative
 * link is the leaf ~link. A leaf below `classCount` is pure and is its class index; the others are
 * mixed.
 */
export interface Tree {
  root: number;
  /**
   * [splitCount, 3]: the column, the link for values ≤ threshold, and the link for greater values.
   */
  splits: Int32Array;
  thresholds: Float32Array;
  /**
   * The offset of each mixed leaf in `mixedClasses` and `mixedProbabilities`, followed by their
   * length.
   */
  mixedStarts: Int32Array;
  mixedClasses: Int32Array;
  mixedProbabilities: Float64Array;
}

/**
 * Adds the class probabilities of each row's leaf to `votes`, [rowCount, classCount].
 *
 * @param values Row-major, [rowCount, columnCount].
 */
export function addVotes(
  tree: Tree,
  values: MatrixValues,
  columnCount: number,
  votes: Float64Array,
): void {
  const { splits, thresholds, mixedStarts, mixedClasses, mixedProbabilities } = tree;
  const isBytes = values instanceof Uint8Array;
  const rowCount = values.length / columnCount;
  const classCount = votes.length / rowCount;
  for (let row = 0; row < rowCount; row++) {
    let link = tree.root;
    while (link >= 0) {
      const rawValue = values[row * columnCount + splits[3 * link]];
      const isAbove = (isBytes ? BYTE_VALUES[rawValue] : rawValue) > thresholds[link];
      link = splits[3 * link + 1 + +isAbove];
    }
    const mixedIndex = ~link - classCount;
    if (mixedIndex < 0) votes[row * classCount + ~link]++;
    else {
      for (let index = mixedStarts[mixedIndex]; index < mixedStarts[mixedIndex + 1]; index++) {
        votes[row * classCount + mixedClasses[index]] += mixedProbabilities[index];
      }
    }
  }
}
