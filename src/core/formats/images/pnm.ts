import type { ImageShape } from '../../data/image';
import { createTruncatedFileError, createCorruptFileError, createWrongFormatError } from '../bytes';
import { assertWithinLimit } from '../limits';
import { getImageByteLength, FULL_16_BITS, type Samples } from './pixels';

interface PnmHeader extends ImageShape {
  /** One bit a pixel, where 1 is black. */
  isBitmap: boolean;
  /** Values are decimal text. */
  isAscii: boolean;
  maxValue: number;
  offset: number;
  /** The minimum file size, in bytes. */
  size: number;
}

const [LETTER_P, HASH, ZERO, NINE, SPACE, NEWLINE, RETURN] = [0x50, 0x23, 0x30, 0x39, 0x20, 10, 13];

export function isPnm(head: Uint8Array): boolean {
  const kind = head[1] - ZERO;
  return head[0] === LETTER_P && kind >= 1 && kind <= 6 && (head[2] <= SPACE || head[2] === HASH);
}

class NumberReader {
  constructor(
    private readonly bytes: Uint8Array,
    public position: number,
  ) {}

  readNumber(maxDigitCount: number = Infinity): number {
    const { bytes } = this;
    for (; bytes[this.position] <= SPACE || bytes[this.position] === HASH; this.position++)
      this.skipComment();
    if (this.position >= bytes.length) throw createTruncatedFileError();
    const start = this.position;
    let value = 0;
    while (
      bytes[this.position] >= ZERO &&
      bytes[this.position] <= NINE &&
      this.position - start < maxDigitCount
    ) {
      value = value * 10 + bytes[this.position++] - ZERO;
    }
    if (this.position === start) throw createCorruptFileError('it has text where a number belongs');
    return value;
  }

  skipComment(): void {
    const { bytes } = this;
    if (bytes[this.position] !== HASH) return;
    while (
      this.position < bytes.length &&
      bytes[this.position] !== NEWLINE &&
      bytes[this.position] !== RETURN
    ) {
      this.position++;
    }
  }
}

export function readPnmHeader(head: Uint8Array): PnmHeader {
  if (!isPnm(head)) throw createWrongFormatError(head, 'a PBM, PGM or PPM image');
  const kind = head[1] - ZERO;
  const [isAscii, isBitmap] = [kind <= 3, kind % 3 === 1];
  const reader = new NumberReader(head, 2);
  const shape = {
    width: reader.readNumber(),
    height: reader.readNumber(),
    channels: kind % 3 ? 1 : 3,
  } as const;
  const maxValue = isBitmap ? 1 : reader.readNumber();
  if (!shape.width || !shape.height) throw createCorruptFileError('it has no pixels');
  assertWithinLimit('pixels', shape.width * shape.height);
  if (maxValue < 1 || maxValue > FULL_16_BITS)
    throw createCorruptFileError(`a largest value of ${maxValue}`);
  reader.skipComment();
  const offset = reader.position + 1;
  const isPacked = isBitmap && !isAscii;
  const valueBytes = maxValue > 255 && !isAscii ? 2 : 1;
  const bodyByteLength = isPacked
    ? Math.ceil(shape.width / 8) * shape.height
    : getImageByteLength(shape) * valueBytes;
  return { ...shape, isBitmap, isAscii, maxValue, offset, size: offset + bodyByteLength };
}

/** Decodes a PBM, PGM or PPM file, scaling its maximum value to 255 or 65535. */
export function decodePnm(bytes: Uint8Array): Samples {
  const header = readPnmHeader(bytes);
  const { width, height, channels, maxValue, offset, isBitmap } = header;
  if (bytes.length < header.size) throw createTruncatedFileError();
  if (maxValue === 255 && !header.isAscii) {
    return { width, height, channels, values: bytes.subarray(offset, header.size) };
  }
  const is16Bit = maxValue > 255;
  const values = is16Bit
    ? new Uint16Array(getImageByteLength(header))
    : new Uint8Array(getImageByteLength(header));
  const scale = (is16Bit ? FULL_16_BITS : 255) / maxValue;
  const readValue = createValueReader(bytes, header);
  for (let index = 0; index < values.length; index++) {
    const value = Math.min(maxValue, readValue(index));
    values[index] = (isBitmap ? 1 - value : value) * scale + 0.5;
  }
  return { width, height, channels, values };
}

/** The returned function must be called with consecutive indices. */
function createValueReader(bytes: Uint8Array, header: PnmHeader): (index: number) => number {
  const { offset, width, isBitmap } = header;
  if (header.isAscii) {
    const reader = new NumberReader(bytes, offset - 1);
    return () => reader.readNumber(isBitmap ? 1 : Infinity);
  }
  if (isBitmap) {
    return (index) => {
      const x = index % width;
      const rowStart = offset + ((index - x) / width) * Math.ceil(width / 8);
      return (bytes[rowStart + (x >> 3)] >> (7 - (x & 7))) & 1;
    };
  }
  if (header.maxValue <= 255) return (index) => bytes[offset + index];
  return (index) => (bytes[offset + 2 * index] << 8) | bytes[offset + 2 * index + 1];
}
