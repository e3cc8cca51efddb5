import { computeValidationCurve, type ValidationCurve } from '@core/training/validation-curve';
import type { RunPlan } from '@core/training/run-plan';
import type { Sweep } from '@core/training/sweep';
import { openDatasetReader, type JobData } from '../../compute/job-data';
import type { JobHost } from '../../compute/protocol';

export async function job(
  { data, plan, sweep }: { data: JobData; plan: RunPlan; sweep: Sweep },
  host: JobHost,
): Promise<ValidationCurve> {
  const context = host.createContext(sweep.runConfig.seed);
  return computeValidationCurve(await openDatasetReader(data, context), plan, sweep, context);
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    sweep: typeof job;
  }
}
