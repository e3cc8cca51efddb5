import type { Mapping } from '@core/analysis/prediction-import/mapping';
import { splitEscaped, unescapeSeparators } from '@core/util/escapes';
import type { ScoresRequest } from '../modules/external-runs/external-scores';
import type { ReadablePath } from '../platform/path-policy';
import { decodeFlags, readablePathCodec, type Flags } from './flags';
import { decodeRunConfig } from './run-config-options';

/** @param file The scores or the ONNX model. */
export function decodeScoresRequest(flags: Flags, file: ReadablePath): ScoresRequest {
  const { classFile, name } = decodeFlags<Pick<ScoresRequest, 'classFile' | 'name'>>(flags, {
    classFile: ['classFile', readablePathCodec],
    name: 'name',
  });
  return {
    file,
    classFile,
    name,
    mapping: decodeMapping(flags),
    runConfig: decodeRunConfig(flags),
  };
}

function decodeMapping(flags: Flags): Mapping {
  const mapping = decodeFlags<Omit<Mapping, 'columns'>>(flags, {
    idColumn: 'idColumn',
    truthColumn: 'truthColumn',
    predictedColumn: 'predictedColumn',
    confidenceColumn: 'confidenceColumn',
    positive: 'positive',
    scale: 'scale',
    order: 'order',
  });
  const classList = flags['columns'] as string | undefined;
  if (!classList) return mapping;
  const columns = splitEscaped(classList, ',').map((name) =>
    unescapeSeparators(name.trim()).normalize(),
  );
  return { ...mapping, columns };
}
