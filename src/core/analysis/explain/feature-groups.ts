import type { ComputeContext } from '../../features/context';
import { getFeatureStep } from '../../features/features';
import type { FeatureGroup, FeatureExtractor, FeatureTransformer } from '../../features/step';
import { range } from '../../math/matrix/indices';
import { createMatrix, getRow } from '../../math/matrix/matrix';
import { mapRows } from '../../math/graph/subgraph';
import type { Pipeline } from '../../training/pipeline';
import type { ClassContrast } from '../../models/inspection';
import { computeMargins } from './margins';
import { computeBaselineInput, type ExplainerContext } from './explainer-context';

/** Each ablated group costs one prediction. */
const MAX_ABLATED_GROUPS = 400;

/** Returns the feature groups of all extractors, given one row of their concatenated `values`. */
export function getFeatureGroups({ features }: Pipeline, values: Float32Array): FeatureGroup[] {
  let nextOffset = 0;
  return features.extractors.flatMap(({ name, fitted: fittedState }) => {
    const offset = nextOffset;
    const groups =
      getFeatureStep<FeatureExtractor>(name).getFeatureGroups?.(
        fittedState,
        values.subarray(offset),
      ) ?? [];
    for (const { indices } of groups) nextOffset += indices.length;
    return groups.map((group) => ({
      ...group,
      indices: group.indices.map((index) => offset + index),
    }));
  });
}

/**
 * Computes the decrease in margin when each group is replaced by its training mean. Only the
 * `MAX_ABLATED_GROUPS` groups furthest from the mean are evaluated.
 */
export async function ablateFeatureGroups(
  explainer: ExplainerContext,
  values: Float32Array,
  groups: FeatureGroup[],
  contrast: ClassContrast,
  context: ComputeContext,
): Promise<(FeatureGroup & { contribution: number })[]> {
  const { pipeline } = explainer;
  const { means, variances } = await computeBaselineInput(explainer, context);
  const squaredZScores = groups.map(({ indices }) =>
    indices.reduce(
      (sum, index) => sum + ((values[index] - means[index]) ** 2 / variances[index] || 0),
      0,
    ),
  );
  const ablatedGroups = [...range(groups.length)]
    .sort((a, b) => squaredZScores[b] - squaredZScores[a])
    .slice(0, MAX_ABLATED_GROUPS)
    .map((index) => groups[index]);

  let rows = createMatrix(ablatedGroups.length + 1, values.length, 'floats');
  for (let row = 0; row < rows.rowCount; row++) {
    const variant = getRow(rows, row);
    variant.set(values);
    for (const column of ablatedGroups[row]?.indices ?? []) variant[column] = means[column];
  }
  for (const { name, fitted: fittedState } of pipeline.features.transformers) {
    rows = await mapRows(
      rows,
      getFeatureStep<FeatureTransformer>(name).createSubgraph(fittedState),
      context.backend,
    );
  }
  const margins = await computeMargins(pipeline, rows, contrast, context);
  return ablatedGroups.map((group, row) => ({
    ...group,
    contribution: margins[ablatedGroups.length] - margins[row],
  }));
}
