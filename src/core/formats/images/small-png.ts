import { createTruncatedFileError, createCorruptFileError, hasSignature } from '../bytes';
import { toDataView } from '../../math/matrix/matrix';
import type { Samples } from './pixels';

/** Inflates at most `length` bytes from a zlib stream. */
export type Inflate = (stream: Uint8Array[], length: number) => Uint8Array;

/** By color type. */
const CHANNEL_COUNT_BY_COLOR_TYPE = [1, 0, 3, 0, 2, 0, 4];
const [NONE, SUB, UP, AVERAGE, PAETH] = [0, 1, 2, 3, 4];

/**
 * Decodes a PNG whose header has `decodesInJs`: 8 bits per channel, no palette and no interlacing. On tiny
 * images, libraries spend ten times longer setting up than this spends decoding.
 */
export function decodeSmallPng(bytes: Uint8Array, inflate: Inflate): Samples {
  const view = toDataView(bytes);
  const [width, height, channels] = [
    view.getUint32(16),
    view.getUint32(20),
    CHANNEL_COUNT_BY_COLOR_TYPE[bytes[25]],
  ];
  if (!channels) throw createCorruptFileError(`a color type of ${bytes[25]}`);
  const stream: Uint8Array[] = [];
  for (let offset = 33; offset + 8 <= bytes.length; offset += 12 + view.getUint32(offset)) {
    if (hasSignature(bytes, 'IDAT', offset + 4))
      stream.push(bytes.subarray(offset + 8, offset + 8 + view.getUint32(offset)));
  }
  const stride = width * channels;
  const rows = inflate(stream, height * (stride + 1));
  if (rows.length < height * (stride + 1)) throw createTruncatedFileError();
  // A row of zeros on top stands for the neighbors of the first.
  const values = new Uint8Array((height + 1) * stride);
  for (let y = 0; y < height; y++)
    unfilterRow(rows, y * (stride + 1), values, (y + 1) * stride, stride, channels);
  return { width, height, channels, values: values.subarray(stride) };
}

/** Each stored byte is the difference from a prediction made of its neighbors. */
function unfilterRow(
  rows: Uint8Array,
  sourceOffset: number,
  values: Uint8Array,
  start: number,
  stride: number,
  channels: number,
): void {
  const filter = rows[sourceOffset++];
  if (filter > PAETH) throw createCorruptFileError(`a row filter of ${filter}`);
  for (let x = 0, targetOffset = start; x < stride; x++, targetOffset++) {
    const left = x < channels ? 0 : values[targetOffset - channels];
    const up = values[targetOffset - stride];
    let prediction: number;
    if (filter === NONE) prediction = 0;
    else if (filter === SUB) prediction = left;
    else if (filter === UP) prediction = up;
    else if (filter === AVERAGE) prediction = (left + up) >> 1;
    else
      prediction = predictPaeth(
        left,
        up,
        x < channels ? 0 : values[targetOffset - stride - channels],
      );
    values[targetOffset] = rows[sourceOffset + x] + prediction;
  }
}

/** Returns the Paeth predictor: the neighbor that is nearest to left + up − corner. */
function predictPaeth(left: number, up: number, corner: number): number {
  const leftDistance = Math.abs(up - corner);
  const upDistance = Math.abs(left - corner);
  const cornerDistance = Math.abs(left + up - 2 * corner);
  if (leftDistance <= upDistance && leftDistance <= cornerDistance) return left;
  return upDistance <= cornerDistance ? up : corner;
}
