import { expect, test } from 'vitest';
import { GraphBuilder } from '@core/math/graph/graph';
import { declareRowsInput } from '@core/math/graph/tensor-backend';
import { createTestContext } from '../../../helpers/context';

test('the tensor backend runs a graph with each attribute type on a SharedArrayBuffer view', async () => {
  const builder = new GraphBuilder();
  const rows = declareRowsInput(builder, 'rows', 'bytes');
  const product = builder.op('Gemm', [rows, rows], { transA: 1, alpha: { float: 2 } });
  const transposedProduct = builder.op('Transpose', [product], { perm: [1, 0] });
  const sums = builder.op('ReduceSum', [transposedProduct, builder.integers(-1)], { keepdims: 0 });
  builder.output('sums', 'float64', builder.op('Cast', [sums], { to: { type: 'float64' } }));

  const data = new Uint8Array(new SharedArrayBuffer(6));
  data.set([9, 9, 255, 0, 255, 255]);
  const outputs = await createTestContext().backend.run(builder.graph, {
    rows: { data: data.subarray(2), shape: [2, 2] },
  });
  expect(outputs.sums).toEqual({ data: Float64Array.of(6, 4), shape: [2] });
});
