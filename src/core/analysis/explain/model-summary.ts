import type { ComputeContext } from '../../features/context';
import type { ImageShape } from '../../data/image';
import { projectWeightsToInputSpace } from '../../features/input-space-weights';
import { getFeatureStep } from '../../features/features';
import type { FeatureExtractor } from '../../features/step';
import { fitShapeWithin } from '../../formats/images/pixels';
import { filterIndices } from '../../math/matrix/indices';
import { computeColumnMoments } from '../../math/stats/moments';
import { reductions } from '../../models/multiclass/reductions';
import type { ClassTreeChild } from '../../models/multiclass/plan';
import { resolveClassifier, type Pipeline } from '../../training/pipeline';
import { getOutputWeights } from '../../models/linear/inspection';
import type { LinearOutput } from '../../models/inspection';
import { sortByMagnitude, type FeatureAttribution } from './attribution';
import { createPixelMap, type SaliencyMap } from './saliency-map';
import {
  getPixelShape,
  getExistingRows,
  extractRawFeatures,
  sampleKeys,
  computeBaselineInput,
  type ExplainerContext,
} from './explainer-context';

/** A class, or a decision node with its branches. */
export interface TreeNode {
  name: string;
  branches: TreeNode[];
}

export interface OutputWeights {
  name: string;
  /** For images. */
  map: SaliencyMap | null;
  /** For a table: the largest weights, each multiplied by its column's standard deviation. */
  columns: FeatureAttribution[];
}

/**
 * The displayable parameters of a model. Lists are truncated to `MAX_IMAGE_COUNT` or
 * `MAX_COLUMN_COUNT`.
 */
export interface ModelSummary {
  weights: OutputWeights[];
  outputCount: number;
  /** Each class's mean image, as bytes of `shape`, or its mean in each of `columns`. */
  means: { name: string; values: number[] }[];
  classCount: number;
  shape: ImageShape | null;
  columns: string[];
  tree: TreeNode | null;
}

const MAX_IMAGE_COUNT = 50;
const MAX_COLUMN_COUNT = 40;
const TOP_COLUMN_COUNT = 8;
const MEAN_IMAGE_SIZE = 64;
const MEAN_SAMPLE_SIZE = 1000;

export async function summarizeModel(
  explainer: ExplainerContext,
  context: ComputeContext,
): Promise<ModelSummary> {
  const { pipeline, reader } = explainer;
  const { model, fittedClassIndices } = pipeline;
  const { definition } = resolveClassifier(pipeline.pipelineConfig);
  const outputs = definition.getLinearOutputs?.(model) ?? [];
  const root = definition.getRoot?.(model);
  const classNames = Array.from(fittedClassIndices, (label) => pipeline.classes[label]);
  const shape =
    reader.kind === 'images'
      ? (getPixelShape(pipeline) ?? fitShapeWithin(reader.medianShape, MEAN_IMAGE_SIZE))
      : null;
  return {
    weights: await computeOutputWeights(explainer, outputs.slice(0, MAX_IMAGE_COUNT), context),
    outputCount: outputs.length,
    means: await computeClassMeans(explainer, shape, context),
    classCount: fittedClassIndices.length,
    shape,
    columns: getColumnNames(pipeline).slice(0, MAX_COLUMN_COUNT),
    tree: root ? toTreeNode(root, classNames) : null,
  };
}

async function computeOutputWeights(
  explainer: ExplainerContext,
  outputs: LinearOutput[],
  context: ComputeContext,
): Promise<OutputWeights[]> {
  const { pipeline } = explainer;
  const shape = getPixelShape(pipeline);
  const names = getColumnNames(pipeline);
  if (outputs.length === 0 || (!shape && names.length === 0)) return [];
  const outputCount = outputs.length;
  const weightsByOutput = outputs.map(getOutputWeights);
  const weights = new Float32Array(weightsByOutput[0].length * outputCount).map(
    (_, position) => weightsByOutput[position % outputCount][Math.floor(position / outputCount)],
  );
  const stackedLinearMap = { weights, intercepts: new Float32Array(outputCount) };
  const inputMap = await projectWeightsToInputSpace(
    pipeline.features,
    stackedLinearMap,
    context.backend,
  );
  if (!inputMap) return [];

  const { variances } = await computeBaselineInput(explainer, context);
  return outputs.map((output, index) => {
    const inputWeights = variances.map(
      (_, inputIndex) => inputMap.weights[inputIndex * outputCount + index],
    );
    const attributions = names.map((name, position): FeatureAttribution => ({
      name,
      featureValue: '',
      contribution: inputWeights[position] * Math.sqrt(variances[position]),
    }));
    return {
      name: formatOutputName(pipeline, output),
      map: shape && createPixelMap(shape, inputWeights),
      columns: sortByMagnitude(attributions).slice(0, TOP_COLUMN_COUNT),
    };
  });
}

async function computeClassMeans(
  explainer: ExplainerContext,
  shape: ImageShape | null,
  context: ComputeContext,
): Promise<ModelSummary['means']> {
  const { pipeline, reader, labels } = explainer;
  const existingRows = getExistingRows(explainer);
  const classMeans: ModelSummary['means'] = [];
  for (const label of pipeline.fittedClassIndices.subarray(0, MAX_IMAGE_COUNT)) {
    const rows = filterIndices(existingRows, (row) => labels[row] === label);
    if (rows.length === 0) continue;
    const keys = sampleKeys(explainer, rows, MEAN_SAMPLE_SIZE);
    const samples = await (shape && reader.kind === 'images'
      ? reader.read(keys, shape)
      : extractRawFeatures(explainer, keys, context));
    const { means } = await computeColumnMoments(samples, context.backend);
    const values = shape
      ? means.map((mean) => Math.round(mean * 255))
      : means.subarray(0, MAX_COLUMN_COUNT);
    classMeans.push({ name: pipeline.classes[label], values: [...values] });
  }
  return classMeans;
}

function getColumnNames({ features }: Pipeline): string[] {
  return features.extractors
    .flatMap(
      ({ name, fitted: fittedState }) =>
        getFeatureStep<FeatureExtractor>(name).getInputColumns?.(fittedState) ?? [],
    )
    .map(({ name }) => name);
}

function formatOutputName(
  { classes, fittedClassIndices }: Pipeline,
  { positive: positiveClasses, negative: negativeClasses }: LinearOutput,
): string {
  const joinNames = (classGroup: number[]): string =>
    classGroup.map((position) => classes[fittedClassIndices[position]]).join(', ');
  if (!negativeClasses) return joinNames(positiveClasses);
  const isRest =
    negativeClasses.length > 2 && negativeClasses.length === fittedClassIndices.length - 1;
  return `${joinNames(positiveClasses)} vs ${isRest ? 'the rest' : joinNames(negativeClasses)}`;
}

function toTreeNode(branch: ClassTreeChild, classes: string[]): TreeNode {
  if (typeof branch === 'number') return { name: classes[branch], branches: [] };
  const branches = branch.branches.map((child) => toTreeNode(child, classes));
  return { name: reductions[branch.reduction].title, branches };
}
