import { logSigmoid, sigmoid } from '../../math/stats/softmax';
import type { BinaryProblem } from '../classifier';
import type { ScoreKind } from '../../data/predictions';

/**
 * A reduction of a multiclass decision to binary models. A model's decision value is the log-odds
 * of its positive class if it outputs probabilities, otherwise its score.
 */
export interface MulticlassReduction {
  title: string;
  /** Creates the binary problems, whose `negative` and `positive` hold branch indices. */
  createProblems(branchCount: number): BinaryProblem[];
  /**
   * Fills `branchScores`, [branchCount], from `decisionValues`, [problemCount]. The argmax is
   * selected.
   */
  computeBranchScores(
    decisionValues: Float64Array,
    kind: ScoreKind,
    branchScores: Float64Array,
  ): void;
  /**
   * Whether the softmax of the branch scores is a probability, given probabilistic binary models.
   */
  preservesProbability: boolean;
}

export type ReductionName = keyof typeof reductions;

const pair: MulticlassReduction = {
  title: 'Two branches',
  createProblems: () => [{ negative: [0], positive: [1] }],
  computeBranchScores([decisionValue], kind, branchScores) {
    branchScores[1] = kind === 'probability' ? decisionValue / 2 : decisionValue;
    branchScores[0] = -branchScores[1];
  },
  preservesProbability: true,
};

const ovr: MulticlassReduction = {
  title: 'One-vs-rest',
  createProblems: (branchCount) =>
    listIndices(branchCount).map((positiveBranch) =>
      partitionBranches(branchCount, (otherBranch) => otherBranch === positiveBranch),
    ),
  computeBranchScores(decisionValues, kind, branchScores) {
    for (let index = 0; index < branchScores.length; index++) {
      branchScores[index] =
        kind === 'probability' ? logSigmoid(decisionValues[index]) : decisionValues[index];
    }
  },
  preservesProbability: true,
};

const ovo: MulticlassReduction = {
  title: 'One-vs-one, by votes',
  createProblems: createPairwiseProblems,
  computeBranchScores(decisionValues, _kind, branchScores) {
    // Summed decision values break ties. They are mapped into ±1/3, so they cannot outweigh a vote.
    branchScores.fill(0);
    addPairwiseScores(decisionValues, branchScores, 0, (decisionValue) => decisionValue);
    for (let index = 0; index < branchScores.length; index++)
      branchScores[index] /= 3 * (Math.abs(branchScores[index]) + 1);
    addPairwiseScores(decisionValues, branchScores, 1, (decisionValue) =>
      Number(decisionValue > 0),
    );
  },
  preservesProbability: false,
};

const sum: MulticlassReduction = {
  title: 'One-vs-one, summed',
  createProblems: createPairwiseProblems,
  computeBranchScores(decisionValues, kind, branchScores) {
    branchScores.fill(0);
    if (kind === 'probability') addPairwiseScores(decisionValues, branchScores, 1, sigmoid);
    else addPairwiseScores(decisionValues, branchScores, 0, (decisionValue) => decisionValue);
  },
  preservesProbability: false,
};

/** A branch's code is its index in binary. Unassigned codes are never selected. */
const code: MulticlassReduction = {
  title: 'Binary code',
  createProblems: (branchCount) =>
    listIndices(countBits(branchCount))
      .reverse()
      .map((bit) => partitionBranches(branchCount, (branch) => ((branch >> bit) & 1) === 1)),
  computeBranchScores(decisionValues, _kind, branchScores) {
    for (let branch = 0; branch < branchScores.length; branch++) {
      let total = 0;
      for (let bit = 0; bit < decisionValues.length; bit++) {
        total +=
          ((branch >> bit) & 1 ? 0.5 : -0.5) * decisionValues[decisionValues.length - 1 - bit];
      }
      branchScores[branch] = total;
    }
  },
  preservesProbability: true,
};

export const reductions = { pair, ovr, ovo, sum, code };

/**
 * Decodes the predicted bits, most significant first. The result may exceed the last branch index.
 */
export function decodeBits(decisionValues: Float64Array): number {
  return decisionValues.reduce(
    (prefix, decisionValue) => 2 * prefix + Number(decisionValue > 0),
    0,
  );
}

function countBits(branchCount: number): number {
  return (branchCount - 1).toString(2).length;
}

function listIndices(count: number): number[] {
  return [...Array(count).keys()];
}

function partitionBranches(
  branchCount: number,
  isPositive: (branch: number) => boolean,
): BinaryProblem {
  const branchIndices = listIndices(branchCount);
  return {
    negative: branchIndices.filter((branch) => !isPositive(branch)),
    positive: branchIndices.filter(isPositive),
  };
}

function createPairwiseProblems(branchCount: number): BinaryProblem[] {
  return listIndices(branchCount).flatMap((firstBranch) =>
    listIndices(branchCount)
      .slice(firstBranch + 1)
      .map((secondBranch) => ({ negative: [firstBranch], positive: [secondBranch] })),
  );
}

/**
 * For each pair, adds `toScore(decisionValue)` to the second branch and the rest of `pairTotal` to
 * the first.
 */
function addPairwiseScores(
  decisionValues: Float64Array,
  branchScores: Float64Array,
  pairTotal: number,
  toScore: (decisionValue: number) => number,
): void {
  for (let firstBranch = 0, index = 0; firstBranch < branchScores.length; firstBranch++) {
    for (let secondBranch = firstBranch + 1; secondBranch < branchScores.length; secondBranch++) {
      const score = toScore(decisionValues[index++]);
      branchScores[secondBranch] += score;
      branchScores[firstBranch] += pairTotal - score;
    }
  }
}
