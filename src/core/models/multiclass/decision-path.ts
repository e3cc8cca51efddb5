import { sigmoid } from '../../math/stats/softmax';
import { formatCount } from '../../util/text';
import type { ScoreKind } from '../../data/predictions';
import { isUnassignedCode, type NodeDecision } from './node-decision';
import { reductions, decodeBits } from './reductions';
import { listClassIndices } from './plan';

/** The predictions of a strategy's binary models for one item, formatted for display. */
export interface DecisionPath {
  /** The kind of each `BinaryPrediction.value`. */
  kind: ScoreKind;
  /** From the root to the predicted class. Only a tree has more than one. */
  steps: DecisionPathStep[];
}

export interface DecisionPathStep {
  title: string;
  /** The selected class or group of classes. */
  selectedBranchName: string;
  /** Whether this step selected a branch that excludes the item's label. */
  isIncorrect: boolean;
  /** The votes, the bits, or the sum of the raw probabilities, as a sentence. */
  note?: string;
  predictions: BinaryPrediction[];
}

/** The output of one binary model. `value` is its probability or score for `positiveName`. */
export interface BinaryPrediction {
  positiveName: string;
  negativeName: string;
  value: number;
  predictedName: string;
}

const MAX_LISTED_CLASSES = 6;
/** Above this pair count, only pairs with the predicted or the true branch are listed. */
const MAX_LISTED_PAIRS = 66;

export function describeDecisionPath(
  path: NodeDecision[],
  kind: ScoreKind,
  classes: string[],
  label?: string,
): DecisionPath {
  const trueClass = label === undefined ? -1 : classes.indexOf(label);
  return { kind, steps: path.map((decision) => describeStep(decision, kind, classes, trueClass)) };
}

function describeStep(
  decision: NodeDecision,
  kind: ScoreKind,
  classes: string[],
  trueClass: number,
): DecisionPathStep {
  const { node, decisionValues, selectedBranch } = decision;
  const classesByBranch = node.branches.map(listClassIndices);
  const formatName = (branchIndices: number[]): string =>
    formatClassGroup(
      branchIndices
        .flatMap((index) => classesByBranch[index])
        .map((classIndex) => classes[classIndex]),
    );
  const trueBranchIndex = classesByBranch.findIndex((group) => group.includes(trueClass));
  const isPairwise = node.reduction === 'ovo' || node.reduction === 'sum';
  const problems = reductions[node.reduction].createProblems(classesByBranch.length);

  const predictions = problems.flatMap(({ negative, positive }, index): BinaryPrediction[] => {
    const isRelevant = [negative[0], positive[0]].some(
      (branchIndex) => branchIndex === selectedBranch || branchIndex === trueBranchIndex,
    );
    if (isPairwise && problems.length > MAX_LISTED_PAIRS && !isRelevant) return [];
    // In a pairwise model, the predicted branch is listed first.
    const isFlipped = (isPairwise || node.reduction === 'pair') && decisionValues[index] < 0;
    const decisionValue = isFlipped ? -decisionValues[index] : decisionValues[index];
    const positiveName = formatName(isFlipped ? negative : positive);
    const negativeName =
      node.reduction === 'ovr' ? 'the rest' : formatName(isFlipped ? positive : negative);
    const value = kind === 'probability' ? sigmoid(decisionValue) : decisionValue;
    return [
      {
        positiveName,
        negativeName,
        value,
        predictedName: decisionValue > 0 ? positiveName : negativeName,
      },
    ];
  });
  return {
    title: reductions[node.reduction].title,
    selectedBranchName: formatName([selectedBranch]),
    isIncorrect: trueBranchIndex >= 0 && trueBranchIndex !== selectedBranch,
    note: formatStepNote(decision, kind, (branch) => formatName([branch])),
    predictions,
  };
}

function formatStepNote(
  decision: NodeDecision,
  kind: ScoreKind,
  formatName: (branchIndex: number) => string,
): string | undefined {
  const { node, decisionValues, branchScores, selectedBranch } = decision;
  const formatTopBranches = (format: (total: number) => string): string =>
    [...branchScores.keys()]
      .sort((a, b) => branchScores[b] - branchScores[a])
      .slice(0, 3)
      .map((branchIndex) => `${format(branchScores[branchIndex])} for "${formatName(branchIndex)}"`)
      .join(', ');
  if (node.reduction === 'ovo')
    return `Votes: ${formatTopBranches((total) => String(Math.round(total)))}.`;
  if (node.reduction === 'sum') return `Sums: ${formatTopBranches((total) => total.toFixed(2))}.`;
  if (node.reduction === 'code') {
    const formatBits = (code: number): string =>
      code.toString(2).padStart(decisionValues.length, '0');
    const predictedBits = formatBits(decodeBits(decisionValues));
    return isUnassignedCode(decision)
      ? `The bits ${predictedBits} name no class. The most probable valid code is ${formatBits(selectedBranch)}.`
      : `The bits ${predictedBits} name "${formatName(selectedBranch)}".`;
  }
  if (node.reduction === 'pair' || kind === 'score') return undefined;
  const sum = decisionValues.reduce((total, decisionValue) => total + sigmoid(decisionValue), 0);
  return `These sum to ${sum.toFixed(2)}. The run divides each by that sum.`;
}

function formatClassGroup(names: string[]): string {
  const omittedCount = names.length - MAX_LISTED_CLASSES;
  return (
    names.slice(0, MAX_LISTED_CLASSES).join(', ') +
    (omittedCount > 0 ? ` and ${formatCount(omittedCount)} more` : '')
  );
}
