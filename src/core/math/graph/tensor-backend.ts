import type { Graph, GraphBuilder, Tensor, Value } from './graph';
import type { ValueType } from '../matrix/matrix';

/** Runs tensor computations in optimized, multithreaded native code. */
export interface TensorBackend {
  /**
   * Runs `graph` and returns its outputs by name. Compiled graphs are cached by content, so
   * rebuilding a small graph is cheap. Pass weights and data as `inputs`; use constants only for
   * sizes and scalars.
   */
  run(graph: Graph, inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
}

/**
 * Declares a graph input for a block of rows and returns it as float32, with bytes scaled by 1 /
 * 255.
 */
export function declareRowsInput(builder: GraphBuilder, name: string, type: ValueType): Value {
  if (type === 'floats') return builder.input(name, 'float32');
  return builder.op('DequantizeLinear', [builder.input(name, 'uint8'), builder.scalar(1 / 255)]);
}

export function toElementType(type: ValueType): 'uint8' | 'float32' {
  return type === 'bytes' ? 'uint8' : 'float32';
}
