import { z } from 'zod';
import { createFloatRows } from '../../math/graph/subgraph';
import {
  computePrincipalComponents,
  type PrincipalComponents,
} from '../../math/linalg/principal-components';
import { matmul, toTensor } from '../../math/linalg/products';
import { Random } from '../../math/random';
import type { FeatureTransformer } from '../step';
import { createObjectCodec } from '../../util/codec';
import { createNote } from '../../util/notes';

const RANDOM_STREAM = 0x706361;

const options = z.object({
  dims: z.coerce
    .number()
    .int()
    .min(1)
    .max(2000)
    .default(50)
    .describe('The number of components, if the data has that many'),
  sample: z.coerce
    .number()
    .int()
    .min(2)
    .optional()
    .describe('How many training items are enough to learn from. By default, all'),
});

export const pca: FeatureTransformer<z.output<typeof options>, PrincipalComponents> = {
  name: 'pca',
  title: 'Principal components',
  summary: 'Keeps the few directions in which the items differ most.',
  options,
  codec: createObjectCodec<PrincipalComponents>({
    center: 'center',
    components: 'axes',
    explainedVarianceRatio: 'kept',
  }),
  reads: null,
  getSampleSize: ({ sample }) => sample ?? Infinity,
  inferShape: ({ rowCount, columnCount }, { dims }) => ({
    columnCount: Math.min(dims, rowCount, columnCount),
  }),

  fit(features, { dims }, { seed, backend }) {
    const componentCount = Math.min(dims, features.rowCount, features.columnCount);
    return computePrincipalComponents(
      features,
      componentCount,
      new Random(seed, RANDOM_STREAM),
      backend,
    );
  },

  createSubgraph:
    ({ center, components }) =>
    (builder, rows) => {
      const dims = components.length / center.length;
      const weights = builder.weight(components, [center.length, dims]);
      if (rows.type === 'floats') {
        return createFloatRows(
          builder.op('MatMul', [builder.subtractCenter(rows, center), weights]),
          dims,
        );
      }
      // Byte features are small, so centering after the projection loses no precision and saves a
      // pass.
      const projectedCenter = builder.op('MatMul', [
        builder.weight(center, [1, center.length]),
        weights,
      ]);
      return createFloatRows(
        builder.op('Gemm', [builder.toFloat32(rows), weights, projectedCenter], {
          beta: { float: -1 },
        }),
        dims,
      );
    },

  projectWeights: ({ components }, weights, backend) =>
    matmul(toTensor(components, weights.shape[0]), weights, backend),

  getRetainedVariance: ({ explainedVarianceRatio }) => explainedVarianceRatio,

  getNotes: ({ center, components, explainedVarianceRatio }) => [
    createNote('principal-components', components.length / center.length, explainedVarianceRatio),
  ],
};
