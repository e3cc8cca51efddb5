import {
  computeDecisionRegions,
  type LabeledPoints,
  type DecisionRegions,
} from '@core/analysis/projection/decision-regions';
import type { ComponentConfig } from '@core/util/component-config';
import type { JobHost } from '../../compute/protocol';

export function job(
  { points, model }: { points: LabeledPoints; model: ComponentConfig },
  host: JobHost,
): Promise<DecisionRegions> {
  return computeDecisionRegions(points, model, host.createContext(0));
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    'decision-regions': typeof job;
  }
}
