import type { NumericAttribute } from '@core/analysis/slices/dimensions';
import { measureImages } from '@core/analysis/slices/image-statistics';
import type { DatasetManifest } from '../../datasets/manifest';
import { openDatasetReader, type JobData } from '../../compute/job-data';
import type { JobHost } from '../../compute/protocol';

/** Computes the numeric attributes for slicing: image statistics, or a table's numeric columns. */
export async function job(
  { data, keys }: { data: JobData; keys: Int32Array },
  host: JobHost,
): Promise<NumericAttribute[]> {
  const context = host.createContext(0);
  const reader = await openDatasetReader(data, context);
  if (reader.kind === 'table') {
    return reader.columns
      .filter((column) => column.kind === 'number')
      .map(({ name, numbers }) => ({
        name,
        numbers: Float64Array.from(keys, (key) => numbers[key]),
      }));
  }
  const attributes = [
    ...(await measureImages(reader, keys, context)),
    ...computeSizeAttributes(data.manifest, keys),
  ];
  return attributes.map(({ name, numbers }) => ({
    name: data.manifest.items.fields.has(name) ? `measured ${name}` : name,
    numbers,
  }));
}

/** Computes each image's size as √(width × height). Only image directories have varying sizes. */
function computeSizeAttributes({ source }: DatasetManifest, keys: Int32Array): NumericAttribute[] {
  if (source.kind !== 'folder') return [];
  const { widths, heights } = source.details;
  const getSize = (key: number): number => Math.round(Math.sqrt(widths[key] * heights[key]));
  return [{ name: 'size', numbers: Float64Array.from(keys, getSize) }];
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    'image-statistics': typeof job;
  }
}
