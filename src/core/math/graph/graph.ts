export type TensorData =
  Float32Array | Float64Array | Uint8Array | Int8Array | Int32Array | BigInt64Array;

export type ElementType = 'float32' | 'float64' | 'uint8' | 'int8' | 'int32' | 'int64';

export interface Tensor<Data extends TensorData = TensorData> {
  data: Data;
  shape: readonly number[];
}

/** The name of a value in a graph. */
export type Value = string;

/** An ONNX node attribute. A plain number is an integer; wrap a real number as `{ float }`. */
export type Attribute = number | number[] | string | { float: number } | { type: ElementType };

export interface Node {
  op: string;
  inputs: Value[];
  outputs: Value[];
  attributes: Record<string, Attribute>;
}

export interface ValueInfo {
  name: Value;
  type: ElementType;
  /** String dimensions are dynamic. If omitted, any shape is accepted. */
  shape?: (number | string)[];
}

/** A computation in ONNX operators (opset 18), as plain data. */
export interface Graph {
  inputs: ValueInfo[];
  outputs: ValueInfo[];
  constants: Map<Value, Tensor>;
  nodes: Node[];
  /** Key-value pairs written to the ONNX file's `metadata_props`. */
  metadata?: Record<string, string>;
}

export class GraphBuilder {
  readonly graph: Graph = { inputs: [], outputs: [], constants: new Map(), nodes: [] };
  private valueCount = 0;

  input(name: string, type: ElementType, shape?: ValueInfo['shape']): Value {
    this.graph.inputs.push({ name, type, shape });
    return name;
  }

  output(name: string, type: ElementType, value: Value, shape?: ValueInfo['shape']): void {
    this.graph.nodes.push({ op: 'Identity', inputs: [value], outputs: [name], attributes: {} });
    this.graph.outputs.push({ name, type, shape });
  }

  constant(data: TensorData, shape: readonly number[] = [data.length]): Value {
    const name = this.createValueName();
    this.graph.constants.set(name, { data, shape });
    return name;
  }

  scalar(value: number): Value {
    return this.constant(Float32Array.of(value), []);
  }

  /** Adds a one-dimensional int64 constant, such as a list of axes or sizes. */
  integers(...values: number[]): Value {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  op(op: string, inputs: Value[], attributes: Node['attributes'] = {}): Value {
    return this.multiOp(op, inputs, 1, attributes)[0];
  }

  multiOp(
    op: string,
    inputs: Value[],
    outputCount: number,
    attributes: Node['attributes'],
  ): Value[] {
    const outputs = Array.from({ length: outputCount }, () => this.createValueName());
    this.graph.nodes.push({ op, inputs, outputs, attributes });
    return outputs;
  }

  private createValueName(): Value {
    return `v${this.valueCount++}`;
  }
}

export function getElementType(data: TensorData): ElementType {
  if (data instanceof Float32Array) return 'float32';
  if (data instanceof Uint8Array) return 'uint8';
  if (data instanceof Int8Array) return 'int8';
  if (data instanceof Int32Array) return 'int32';
  return data instanceof Float64Array ? 'float64' : 'int64';
}
