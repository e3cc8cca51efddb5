import { z } from 'zod';
import { InputError } from '../../util/errors';
import { createFloatRows } from '../../math/graph/subgraph';
import { matmul, toTensor } from '../../math/linalg/products';
import { NORMAL_BYTE, dequantizeNormalBytes, Random } from '../../math/random';
import type { MatrixShape } from '../../math/memory';
import { formatCount } from '../../util/text';
import type { FeatureTransformer } from '../step';
import { createObjectCodec } from '../../util/codec';

const MAX_WEIGHT_COUNT = 2 ** 27;
const RANDOM_STREAM = 0x70726f6a;

const options = z.object({
  dims: z.coerce.number().int().min(1).max(20_000).default(500).describe('The number of features'),
});

/** The matrix is not stored, since it is regenerated from `seed`. */
interface Projection {
  seed: number;
  columnCount: number;
  dims: number;
}

const matrixCache = new WeakMap<Projection, Uint8Array>();

export const randomProjection: FeatureTransformer<z.output<typeof options>, Projection> = {
  name: 'project',
  title: 'Random projection',
  summary: 'Fewer features that keep distances about the same, by a Gaussian random matrix.',
  options,
  codec: createObjectCodec<Projection>({
    seed: 'seed',
    columnCount: 'columns',
    dims: 'dims',
  }),
  reads: null,
  getSampleSize: () => 1,
  inferShape: inferProjectedShape,

  async fit({ columnCount }, { dims }, { seed }) {
    return { seed, columnCount, dims };
  },

  createSubgraph(projection) {
    const { columnCount, dims } = projection;
    const { bytes, scale } = getMatrixEntries(projection);
    return (builder, rows) => {
      const matrix = builder.weight(bytes, [columnCount, dims]);
      const zero = builder.constant(Uint8Array.of(NORMAL_BYTE.zero), []);
      if (rows.type === 'floats') {
        const entries = builder.op('DequantizeLinear', [matrix, builder.scalar(scale), zero]);
        return createFloatRows(builder.op('MatMul', [rows.value, entries]), dims);
      }
      // Integer multiplication is exact, so every machine computes the same features.
      const sums = builder.op('MatMulInteger', [rows.value, matrix, '', zero]);
      return createFloatRows(
        builder.op('DequantizeLinear', [sums, builder.scalar(scale / 255)]),
        dims,
      );
    };
  },

  projectWeights(projection, weights, backend) {
    const { bytes, scale } = getMatrixEntries(projection);
    return matmul(toTensor(dequantizeNormalBytes(bytes, scale), projection.dims), weights, backend);
  },
};

/** Returns the quantized matrix entries. Their variance is 1 / dims, which preserves norms. */
function getMatrixEntries(projection: Projection): { bytes: Uint8Array; scale: number } {
  const { seed, columnCount, dims } = projection;
  const bytes =
    matrixCache.get(projection) ?? new Random(seed, RANDOM_STREAM).normalBytes(columnCount * dims);
  matrixCache.set(projection, bytes);
  return { bytes, scale: NORMAL_BYTE.step / Math.sqrt(dims) };
}

/**
 * Returns the output shape of a multiplication by a random matrix with `dims` columns.
 *
 * @throws InputError if the matrix has more than `MAX_WEIGHT_COUNT` entries.
 */
export function inferProjectedShape(
  { columnCount }: MatrixShape,
  { dims }: { dims: number },
): Partial<MatrixShape> {
  if (columnCount * dims <= MAX_WEIGHT_COUNT) return { columnCount: dims };
  throw new InputError(
    `Mapping ${formatCount(columnCount)} features to ${formatCount(dims)} needs too large a matrix. ` +
      'Choose fewer dims, or a smaller image size.',
  );
}
