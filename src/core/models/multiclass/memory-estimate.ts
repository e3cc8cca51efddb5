import type { Classifier, MemoryEstimate, TrainingSetShape } from '../classifier';
import { assertPairwiseLimit } from './plan';
import type { ReductionMethod, ClassTreeSpec } from './class-tree-spec';

/** For each method, computes the number of binary models and how many of them train on each row. */
const MODEL_COUNTERS: Record<
  ReductionMethod,
  (classCount: number) => [models: number, uses: number]
> = {
  ovr: (classCount) => [classCount, classCount],
  ovo: countPairwiseModels,
  sum: countPairwiseModels,
  code: (classCount) => [Math.ceil(Math.log2(classCount)), Math.ceil(Math.log2(classCount))],
  tree: (classCount) => [classCount - 1, Math.floor(Math.log2(classCount))],
};

/**
 * Estimates the memory of all binary models, assuming each has the mean size. A custom tree is
 * estimated as `tree`.
 */
export function estimateStrategyMemory(
  treeSpec: ClassTreeSpec,
  base: Classifier,
  dataShape: TrainingSetShape,
  options: unknown,
): MemoryEstimate {
  const classCount = dataShape.classSizes.length;
  const isFlat =
    typeof treeSpec !== 'string' && treeSpec.branches.length === classCount && classCount > 2;
  const [modelCount, modelsPerRow] = MODEL_COUNTERS[isFlat ? treeSpec.method : 'tree'](classCount);
  const rowCount = Math.floor((dataShape.rowCount * modelsPerRow) / modelCount);
  const binaryEstimate = base.estimateMemory?.(
    { ...dataShape, rowCount, classSizes: [1, rowCount - 1] },
    options,
  );
  const { workingBytes = 0, modelBytes = 0 } = binaryEstimate ?? {};
  return {
    workingBytes,
    modelBytes: modelCount * modelBytes,
    suggestedAlternative: 'the model without a strategy',
  };
}

function countPairwiseModels(classCount: number): [number, number] {
  assertPairwiseLimit(classCount);
  return [(classCount * (classCount - 1)) / 2, classCount - 1];
}
