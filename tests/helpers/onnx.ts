import { PbfWriter } from 'pbf';
import { writeOnnx } from '@core/formats/onnx/onnx-writer';
import { GraphBuilder } from '@core/math/graph/graph';

/** Creates an ONNX model of any input size, whose three outputs are the channel means. */
export function createChannelMeansModel() {
  const builder = new GraphBuilder();
  const images = builder.input('pixel_values', 'float32', ['batch', 3, 'height', 'width']);
  builder.output(
    'logits',
    'float32',
    builder.op('Flatten', [builder.op('GlobalAveragePool', [images])]),
  );
  return writeOnnx(builder.graph);
}

/** Creates a model that multiplies the channel means by three float32 weights in `location`. */
export function createExternalWeightsModel(location: string) {
  const builder = new GraphBuilder();
  const images = builder.input('pixel_values', 'float32', ['batch', 3, 'height', 'width']);
  const means = builder.op('Flatten', [builder.op('GlobalAveragePool', [images])]);
  builder.output('logits', 'float32', builder.op('Mul', [means, 'weights']));
  // Protocol buffers merge this second graph message into the first.
  const writer = new PbfWriter();
  const writeLocation = () => {
    writer.writeStringField(1, 'location');
    writer.writeStringField(2, location);
  };
  const writeTensor = () => {
    writer.writeVarintField(1, 3);
    writer.writeVarintField(2, 1);
    writer.writeStringField(8, 'weights');
    writer.writeMessage(13, writeLocation, null);
    writer.writeVarintField(14, 1);
  };
  writer.writeMessage(7, () => writer.writeMessage(5, writeTensor, null), null);
  return Buffer.concat([writeOnnx(builder.graph), writer.finish()]);
}
