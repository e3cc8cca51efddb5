import {
  computeProjection,
  type Projection,
  type ProjectionRequest,
} from '@core/analysis/projection/projection';
import { openDatasetReader, type JobData } from '../../compute/job-data';
import type { JobHost } from '../../compute/protocol';

export async function job(
  { data, keys, request }: { data: JobData; keys: Int32Array; request: ProjectionRequest },
  host: JobHost,
): Promise<Projection> {
  const context = host.createContext(0);
  return computeProjection(request, await openDatasetReader(data, context), keys, context);
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    projection: typeof job;
  }
}
