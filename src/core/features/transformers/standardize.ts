import { z } from 'zod';
import { computeColumnMoments } from '../../math/stats/moments';
import { createFloatRows } from '../../math/graph/subgraph';
import type { FeatureTransformer } from '../step';
import { createObjectCodec } from '../../util/codec';

const options = z.object({
  by: z.enum(['deviation', 'variance']).default('deviation').describe('What to divide by'),
});

interface Standardization {
  means: Float32Array;
  /** 0 for a constant column. */
  scales: Float32Array;
}

export const standardize: FeatureTransformer<z.output<typeof options>, Standardization> = {
  name: 'standardize',
  title: 'Standardize',
  summary: 'Gives every feature a mean of 0 and the same spread.',
  options,
  codec: createObjectCodec<Standardization>({
    means: 'means',
    scales: 'scales',
  }),
  reads: null,
  isElementwise: true,

  async fit(features, { by }, { backend }) {
    const { means, variances } = await computeColumnMoments(features, backend);
    const divisors = by === 'variance' ? variances : variances.map(Math.sqrt);
    const scales = Float32Array.from(divisors, (divisor) => 1 / divisor);
    return {
      means: Float32Array.from(means),
      scales: scales.map((scale) => (Number.isFinite(scale) ? scale : 0)),
    };
  },

  createSubgraph:
    ({ means, scales }) =>
    (builder, rows) => {
      const centeredRows = builder.subtractCenter(rows, means);
      return createFloatRows(
        builder.op('Mul', [centeredRows, builder.weight(scales)]),
        rows.columnCount,
      );
    },

  projectWeights: async ({ scales }, { data, shape }) =>
    data.map((weight, index) => weight * scales[Math.floor(index / shape[1])]),
};
