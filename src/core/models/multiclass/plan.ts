import { InputError } from '../../util/errors';
import { countByCode } from '../../math/matrix/indices';
import { sumRowsByClass } from '../../math/stats/moments';
import { formatCount, formatNameList } from '../../util/text';
import type { BinaryProblem, TrainingSet } from '../classifier';
import { createArrayCodec, createObjectCodec, type Codec } from '../../util/codec';
import { type Note, createNote } from '../../util/notes';
import { reductions, type ReductionName } from './reductions';
import { formatClassTree, listClassNames, type ClassTreeSpec } from './class-tree-spec';
import { computeCentroid, clusterTwoMeans } from './two-means';

/** A subtree or a class index. Every strategy is a class tree, usually with a single node. */
export type ClassTreeChild = ClassTreeNode | number;

export interface ClassTreeNode {
  reduction: ReductionName;
  branches: ClassTreeChild[];
  /** The node's binary models have indices in [modelStart, modelEnd). */
  modelStart: number;
  modelEnd: number;
}

export interface StrategyPlan {
  root: ClassTreeNode;
  problems: BinaryProblem[];
  notes: Note[];
}

const branchCodec: Codec<ClassTreeChild> = {
  encode: (branch) => (typeof branch === 'number' ? branch : classTreeCodec.encode(branch)),
  decode: (stored) => (typeof stored === 'number' ? stored : classTreeCodec.decode(stored)),
};

export const classTreeCodec: Codec<ClassTreeNode> = createObjectCodec<ClassTreeNode>({
  reduction: 'decider',
  branches: ['branches', createArrayCodec(branchCodec)],
  modelStart: 'first',
  modelEnd: 'end',
});

const MAX_PAIRWISE_CLASSES = 200;

export function createStrategyPlan(treeSpec: ClassTreeSpec, data: TrainingSet): StrategyPlan {
  const classIndexByName = new Map(data.classes.map((name, label) => [name, label]));
  const listedClasses = new Set(listClassNames(treeSpec));
  const absentClasses = [...listedClasses].filter((name) => !classIndexByName.has(name));
  assertCoversAllClasses(
    data.classes.filter((name) => !listedClasses.has(name)),
    absentClasses,
  );

  const notes: Note[] = [];
  if (absentClasses.length > 0) notes.push(createNote('empty-tree-classes', absentClasses));
  let means: Map<string, Float64Array> | undefined;
  const getCentroid = (spec: ClassTreeSpec): Float64Array => {
    const meanByClass = (means ??= computeClassMeans(data));
    return computeCentroid(
      listClassNames(spec).map((name) => ({ point: meanByClass.get(name) as Float64Array })),
    );
  };

  /**
   * Removes absent classes and single-branch nodes, and clusters the branches of each `tree` node.
   */
  function resolveSpec(spec: ClassTreeSpec): ClassTreeSpec[] {
    if (typeof spec === 'string') return classIndexByName.has(spec) ? [spec] : [];
    const branches = spec.branches.flatMap(resolveSpec);
    if (branches.length < 2) return branches;
    if (spec.method !== 'tree' || branches.length === 2) return [{ ...spec, branches }];
    const clusteredSpec = clusterBranches(
      branches.map((branch) => ({ branch, point: getCentroid(branch) })),
    );
    notes.push(createNote('clustered-tree', formatClassTree(clusteredSpec)));
    return [clusteredSpec];
  }

  const problems: BinaryProblem[] = [];
  function buildNode(spec: ClassTreeSpec): ClassTreeChild {
    if (typeof spec === 'string') return classIndexByName.get(spec) as number;
    const branches = spec.branches.map(buildNode);
    const reduction = spec.method === 'tree' || branches.length === 2 ? 'pair' : spec.method;
    if (reduction === 'ovo' || reduction === 'sum') assertPairwiseLimit(branches.length);
    const getClasses = (branchIndices: number[]): number[] =>
      branchIndices.flatMap((index) => listClassIndices(branches[index]));
    const modelStart = problems.length;
    for (const { negative, positive } of reductions[reduction].createProblems(branches.length)) {
      problems.push({ negative: getClasses(negative), positive: getClasses(positive) });
    }
    return { reduction, branches, modelStart, modelEnd: problems.length };
  }

  return { root: buildNode(resolveSpec(treeSpec)[0]) as ClassTreeNode, problems, notes };
}

export function listClassIndices(branch: ClassTreeChild): number[] {
  return typeof branch === 'number' ? [branch] : branch.branches.flatMap(listClassIndices);
}

function clusterBranches(entries: { branch: ClassTreeSpec; point: Float64Array }[]): ClassTreeSpec {
  if (entries.length === 1) return entries[0].branch;
  return { method: 'ovr', branches: clusterTwoMeans(entries).map(clusterBranches) };
}

function computeClassMeans({ features, labels, classes }: TrainingSet): Map<string, Float64Array> {
  const sums = sumRowsByClass(features, labels, classes.length);
  const counts = countByCode(labels, classes.length);
  const computeMean = (label: number): Float64Array =>
    sums
      .subarray(label * features.columnCount, (label + 1) * features.columnCount)
      .map((sum) => sum / counts[label]);
  return new Map(classes.map((name, label) => [name, computeMean(label)]));
}

function assertCoversAllClasses(missingClasses: string[], absentClasses: string[]): void {
  if (missingClasses.length === 0) return;
  const absentClassesText =
    absentClasses.length > 0
      ? ` It names ${formatNameList(absentClasses)}, which no item has.`
      : '';
  throw new InputError(
    `The tree leaves out ${formatNameList(missingClasses)}.${absentClassesText} ` +
      'Name every class in it, or choose fewer classes to train on.',
  );
}

export function assertPairwiseLimit(branchCount: number): void {
  if (branchCount <= MAX_PAIRWISE_CLASSES) return;
  throw new InputError(
    `One-vs-one on ${formatCount(branchCount)} classes needs ` +
      `${formatCount((branchCount * (branchCount - 1)) / 2)} models, and it takes at most ` +
      `${MAX_PAIRWISE_CLASSES} classes. Use ovr or tree.`,
  );
}

export interface StrategyModel {
  type: 'strategy';
  classes: string[];
  root: ClassTreeNode;
  models: unknown[];
  notes: Note[];
}
