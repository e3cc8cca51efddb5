import { findRowIndex } from '@core/data/predictions';
import type { DecisionPath } from '@core/models/multiclass/decision-path';
import type { ComputeClient } from '../../compute/client';
import type { Project } from '../../project/project';
import { getTrainedRun } from '../runs/job-inputs';

/**
 * Computes an item's decision path. Returns null if the run has no strategy or did not score the
 * item.
 */
export async function computeDecisionPath(
  project: Project,
  compute: ComputeClient,
  runId: number,
  key: number,
): Promise<DecisionPath | null> {
  const predictions = project.runs.getScores(runId);
  const row = findRowIndex(predictions, key);
  if (row < 0 || !project.runs.get(runId).runConfig.strategy) return null;
  return compute.run('decision-path', {
    run: getTrainedRun(project, runId),
    key,
    fold: predictions.foldIndices[row],
    label: predictions.classes[predictions.labels[row]],
  });
}
