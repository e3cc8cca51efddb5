import type { DecisionPath } from '@core/models/multiclass/decision-path';
import { resolveClassifier, computePipelineFeatures } from '@core/training/pipeline';
import { openDatasetReader } from '../../compute/job-data';
import type { JobHost } from '../../compute/protocol';
import { loadRunModel, type TrainedRun } from '../runs/run-models';

/** Computes the prediction of each binary model in a run's multiclass strategy for one item. */
export async function job(
  { run, key, fold, label }: { run: TrainedRun; key: number; fold: number; label: string },
  host: JobHost,
): Promise<DecisionPath> {
  const context = host.createContext(run.runConfig.seed);
  const reader = await openDatasetReader(run.data, context);
  const pipeline = await loadRunModel(run, fold, reader, host);
  const row = await computePipelineFeatures(pipeline, reader, Int32Array.of(key), context);
  const { definition } = resolveClassifier(pipeline.pipelineConfig);
  if (!definition.getDecisionPath)
    throw new TypeError(`The model ${pipeline.pipelineConfig.model.text} has no strategy.`);
  return definition.getDecisionPath(pipeline.model, row, context, label);
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    'decision-path': typeof job;
  }
}
