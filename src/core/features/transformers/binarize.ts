import { z } from 'zod';
import type { FeatureTransformer } from '../step';
import { createIdentityCodec } from '../../util/codec';

const options = z.object({
  threshold: z.coerce.number().default(0.5).describe('Values above this become 1, and the rest 0'),
});

export const binarize: FeatureTransformer<z.output<typeof options>, number> = {
  name: 'binarize',
  title: 'Binarize',
  summary: 'Turns every feature into 0 or 1.',
  options,
  codec: createIdentityCodec(),
  reads: null,
  isElementwise: true,
  getSampleSize: () => 1,
  inferShape: () => ({ type: 'bytes' }),
  fit: async (_features, { threshold }) => threshold,

  createSubgraph: (threshold) => (builder, rows) => {
    const isAboveThreshold = builder.op('Greater', [
      builder.toFloat32(rows),
      builder.scalar(threshold),
    ]);
    const bits = builder.op('Cast', [isAboveThreshold], { to: { type: 'float32' } });
    const bytes = builder.op('QuantizeLinear', [bits, builder.scalar(1 / 255)]);
    return { value: bytes, columnCount: rows.columnCount, type: 'bytes' };
  },
};
