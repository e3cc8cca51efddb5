import { summarizeModel, type ModelSummary } from '@core/analysis/explain/model-summary';
import type { JobHost } from '../../compute/protocol';
import { loadExplainerContext, type ExplainerRequest } from './explainer-context';

export async function job(request: ExplainerRequest, host: JobHost): Promise<ModelSummary> {
  const { explainerContext, context } = await loadExplainerContext(request, host);
  return summarizeModel(explainerContext, context);
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    'model-summary': typeof job;
  }
}
