import { createSubtaskContext } from '../util/progress';
import type { ComputeContext } from '../features/context';
import type { DatasetReader } from '../data/dataset-reader';
import { splitIntoChunks } from '../features/features';
import {
  type ScoreKind,
  type Scores,
  getRowScores,
  type ScoredPredictions,
} from '../data/predictions';
import { filterIndices, gatherValues, range } from '../math/matrix/indices';
import { createScoreTable, setScores } from '../data/score-table';
import { fitPipeline, scorePipeline, type PipelineConfig, type Pipeline } from './pipeline';
import { getScoredRows, takeSubset, getTrainingRows, type RunPlan } from './run-plan';
import { applyThreshold } from './threshold';

/** A fitted model that scores one fold. */
export interface Scorer {
  /** Maximum size of one item's features, in bytes. */
  itemBytes: number;
  score(keys: Int32Array, context: ComputeContext): Promise<Scores>;
}

type FoldScores = ScoredPredictions & { unassignedCodeCount: number };

/** Fits a fold's model or, without a fold, the model of all training rows. */
export function fitFold(
  reader: DatasetReader,
  plan: RunPlan,
  pipelineConfig: PipelineConfig,
  fold: number | undefined,
  context: ComputeContext,
): Promise<Pipeline> {
  const rows = getTrainingRows(plan, fold);
  const bulkAccepted = plan.bulkAccepted && gatherValues(plan.bulkAccepted, rows);
  return fitPipeline({ reader, ...takeSubset(plan, rows), bulkAccepted }, pipelineConfig, context);
}

/** Computes out-of-fold scores. Each fitted pipeline is passed to `onFitted` and not retained. */
export function scoreFolds(
  reader: DatasetReader,
  plan: RunPlan,
  pipelineConfig: PipelineConfig,
  context: ComputeContext,
  onFitted: (pipeline: Pipeline, fold: number) => Promise<void> | void = () => {},
): Promise<FoldScores> {
  return scoreFoldsWith(plan, context, async (fold, foldContext) => {
    const pipeline = await fitFold(reader, plan, pipelineConfig, fold, foldContext);
    await onFitted(pipeline, fold);
    return {
      itemBytes: pipeline.features.itemBytes,
      score: (keys, silentContext) => scorePipeline(pipeline, reader, keys, silentContext),
    };
  });
}

export async function scoreFoldsWith(
  plan: RunPlan,
  context: ComputeContext,
  fit: (fold: number, context: ComputeContext) => Promise<Scorer>,
): Promise<FoldScores> {
  const rows = getScoredRows(plan);
  const foldIndices = gatherValues(plan.foldIndices, rows);
  const subset = takeSubset(plan, rows);
  const { classes, keys, labels } = subset;
  const table = createScoreTable(rows.length, classes);
  const predicted = new Int32Array(rows.length);
  let kind: ScoreKind = 'probability';
  let unassignedCodeCount = 0;

  for (let fold = 0; fold < plan.foldCount; fold++) {
    const foldContext =
      plan.foldCount === 1 ? context : createSubtaskContext(context, 'Fold', fold, plan.foldCount);
    const { itemBytes, score } = await fit(fold, foldContext);
    const foldRows = filterIndices(range(rows.length), (row) => foldIndices[row] === fold);
    const silentContext = { ...foldContext, reportProgress: () => {} };
    let scoredCount = 0;
    // Score in chunks, so that a second full copy of the scores is never allocated.
    for (const chunkRows of splitIntoChunks(
      foldRows,
      itemBytes + classes.length * Float64Array.BYTES_PER_ELEMENT,
    )) {
      foldContext.reportProgress({ step: 'Predicting', fraction: scoredCount / foldRows.length });
      const scores = await score(gatherValues(keys, chunkRows), silentContext);
      const chunkScores = { classes, values: scores.values };
      chunkRows.forEach((row, index) => {
        predicted[row] = scores.predicted[index];
        setScores(table, row, getRowScores(chunkScores, index), labels[row], predicted[row]);
      });
      kind = scores.kind;
      unassignedCodeCount += scores.unassignedCodeCount ?? 0;
      scoredCount += chunkRows.length;
    }
  }
  const predictions = { ...subset, ...table, foldIndices, kind, predicted, unassignedCodeCount };
  return applyThreshold(predictions, plan.threshold);
}
