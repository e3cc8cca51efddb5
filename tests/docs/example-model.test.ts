import { afterAll, beforeAll, expect, test } from 'vitest';
import type { TableReader } from '@core/data/dataset-reader';
import { classifiers } from '@core/models/registry';
import { fitPipeline, scorePipeline } from '@core/training/pipeline';
import { pipelineCodec } from '@core/training/pipeline-codec';
import { parseMethodConfig } from '@core/training/run-config';
import { createTestContext } from '../helpers/context';
import { nearestCentroid } from './example-model';

beforeAll(() => void classifiers.push(nearestCentroid));
afterAll(() => void classifiers.pop());

test.each([undefined, 'ovo'])(
  'the example model predicts its training labels after it is stored, with strategy %s',
  async (strategy) => {
    const context = createTestContext();
    const keys = Int32Array.of(0, 1, 2, 3, 4, 5);
    const labels = Int32Array.of(0, 0, 1, 1, 2, 2);
    const reader: TableReader = {
      kind: 'table',
      fingerprint: 'table',
      columns: [{ name: 'x', kind: 'number', numbers: Float64Array.of(0, 1, 10, 11, 20, 21) }],
    };
    const fittedPipeline = await fitPipeline(
      { reader, keys, labels, classes: ['a', 'b', 'c'], groups: null },
      parseMethodConfig({ features: 'columns', model: 'centroid:p=1', strategy }),
      context,
    );
    const pipeline = pipelineCodec.decode(pipelineCodec.encode(fittedPipeline));
    const { predicted } = await scorePipeline(pipeline, reader, keys, context);
    expect(predicted).toEqual(labels);
  },
);
