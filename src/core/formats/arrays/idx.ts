import { InputError } from '../../util/errors';
import { formatCount } from '../../util/text';
import { createTruncatedFileError, createWrongFormatError } from '../bytes';
import { toDataView } from '../../math/matrix/matrix';
import { assertWithinLimit } from '../limits';

export interface IdxHeader {
  /** The first dimension is the item count. */
  dimensions: number[];
  valueBytes: number;
  isFloat: boolean;
  /** Byte offset of the first value. */
  offset: number;
  /** Expected file size in bytes. */
  size: number;
}

const VALUE_BYTES_BY_TYPE = new Map([
  [0x08, 1],
  [0x09, 1],
  [0x0b, 2],
  [0x0c, 4],
  [0x0d, 4],
  [0x0e, 8],
]);

export function isIdx(head: Uint8Array): boolean {
  return (
    head[0] === 0 &&
    head[1] === 0 &&
    VALUE_BYTES_BY_TYPE.has(head[2]) &&
    head[3] >= 1 &&
    head[3] <= 4
  );
}

/**
 * Parses an IDX header from the first bytes of a file.
 * @throws InputError if the header is invalid or truncated, or declares an empty or oversized
 *   array.
 */
export function readIdxHeader(head: Uint8Array): IdxHeader {
  if (!isIdx(head)) throw createWrongFormatError(head, 'an IDX file');
  const offset = 4 + 4 * head[3];
  if (head.length < offset) throw createTruncatedFileError();
  const view = toDataView(head);
  const dimensions = Array.from({ length: head[3] }, (_, axis) => view.getUint32(4 + 4 * axis));
  const valueBytes = VALUE_BYTES_BY_TYPE.get(head[2]) ?? 1;
  const size = offset + dimensions.reduce((product, length) => product * length, valueBytes);
  assertWithinLimit('items', dimensions[0]);
  assertWithinLimit('unpacked', size);
  if (size === offset)
    throw new InputError(`it contains no items: its dimensions are ${dimensions.join(' × ')}`);
  return { dimensions, valueBytes, isFloat: head[2] >= 0x0d, offset, size };
}

export function validateIdxSize(header: IdxHeader, size: number): void {
  if (size === header.size) return;
  const cause = size < header.size ? 'cut off' : 'too long';
  const sizes = `${formatCount(header.size)} bytes, and it has ${formatCount(size)}`;
  throw new InputError(`the file is ${cause}: its header declares ${sizes}`);
}

/** Returns the first value of each item as its label. */
export function readIdxLabels(bytes: Uint8Array): Int32Array {
  const header = readIdxHeader(bytes);
  validateIdxSize(header, bytes.length);
  if (header.isFloat) throw new InputError('its labels are floating-point numbers, not integers');
  const view = toDataView(bytes);
  const labels = new Int32Array(header.dimensions[0]);
  const stride = (header.size - header.offset) / labels.length;
  for (
    let itemIndex = 0, byteOffset = header.offset;
    itemIndex < labels.length;
    itemIndex++, byteOffset += stride
  ) {
    if (header.valueBytes === 1)
      labels[itemIndex] = bytes[2] === 0x08 ? bytes[byteOffset] : view.getInt8(byteOffset);
    else
      labels[itemIndex] =
        header.valueBytes === 2 ? view.getInt16(byteOffset) : view.getInt32(byteOffset);
  }
  return labels;
}
