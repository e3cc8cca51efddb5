import { z } from 'zod';
import { createFloatRows } from '../../math/graph/subgraph';
import { NORMAL_BYTE, dequantizeNormalBytes, Random } from '../../math/random';
import {
  computeKernelBandwidthStats,
  type KernelBandwidthStats,
} from '../../math/stats/kernel-bandwidth';
import { inferProjectedShape } from './random-projection';
import type { FeatureTransformer } from '../step';
import { createObjectCodec } from '../../util/codec';

const RANDOM_STREAM = 0x6b65726e;

const options = z.object({
  dims: z.coerce.number().int().min(1).max(20_000).default(2048).describe('The number of features'),
  gamma: z.coerce
    .number()
    .positive()
    .default(1)
    .describe('How fast similarity falls, per mean squared distance between items'),
});

interface FourierMap extends z.output<typeof options>, KernelBandwidthStats {
  seed: number;
}

/** Rahimi and Recht, 2007: √(2/dims)·cos(x·W + phase), with W normal of variance 2γ. */
export const randomFourierFeatures: FeatureTransformer<z.output<typeof options>, FourierMap> = {
  name: 'kernel',
  title: 'Kernel features',
  summary: 'Random Fourier features, with which a linear model can draw curved boundaries.',
  options,
  codec: createObjectCodec<FourierMap>({
    dims: 'dims',
    gamma: 'gamma',
    center: 'center',
    squaredDistance: 'squaredDistance',
    seed: 'seed',
  }),
  reads: null,
  inferShape: inferProjectedShape,

  async fit(features, stepOptions, { seed, backend }) {
    return { ...stepOptions, ...(await computeKernelBandwidthStats(features, backend)), seed };
  },

  createSubgraph({ dims, gamma, center, squaredDistance, seed }) {
    const random = new Random(seed, RANDOM_STREAM);
    const scale = NORMAL_BYTE.step * Math.sqrt((2 * gamma) / squaredDistance);
    const frequencies = dequantizeNormalBytes(random.normalBytes(center.length * dims), scale);
    const phases = Float32Array.from({ length: dims }, () => 2 * Math.PI * random.uniform());
    return (builder, rows) => {
      const angles = builder.op('Gemm', [
        builder.subtractCenter(rows, center),
        builder.weight(frequencies, [center.length, dims]),
        builder.weight(phases),
      ]);
      const cosines = builder.op('Cos', [angles]);
      return createFloatRows(
        builder.op('Mul', [cosines, builder.scalar(Math.sqrt(2 / dims))]),
        dims,
      );
    };
  },
};
