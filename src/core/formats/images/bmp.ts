import { createTruncatedFileError, createCorruptFileError } from '../bytes';
import { toDataView } from '../../math/matrix/matrix';
import { readBmpHeader, type BmpHeader } from './bmp-header';
import { computeLuma, type Samples } from './pixels';

interface BmpOptions {
  /** Allows a one-channel result, which saves a pass over a 24-bit image. */
  allowGray?: boolean;
  /** A buffer that receives the values if its length matches. */
  outputBuffer?: Uint8Array;
}

/** @throws InputError if the file is truncated or corrupt, or wraps a JPEG or PNG. */
export function decodeBmp(
  bytes: Uint8Array,
  { allowGray, outputBuffer }: BmpOptions = {},
): Samples {
  const header = readBmpHeader(bytes);
  const { width, height, palette, packing, bitsPerPixel } = header;
  if (bytes.length < header.size) throw createTruncatedFileError();
  if (packing === 'embedded') throw createCorruptFileError('it wraps an image of another format');
  let values: Uint8Array;
  if (palette) {
    const indices =
      packing === 'runs' ? readRunLengthIndices(bytes, header) : readIndices(bytes, header);
    values = applyPalette(indices, palette, header.channels);
  } else if (bitsPerPixel === 24) {
    const length = width * height * (allowGray ? 1 : 3);
    values = outputBuffer?.length === length ? outputBuffer : new Uint8Array(length);
    (allowGray ? readLuma : readRgb)(bytes, header, values);
  } else values = readMaskedPixels(bytes, header);
  return { width, height, channels: values.length / (width * height), values };
}

function getRowOffset({ offset, stride, height, isTopDown }: BmpHeader, y: number): number {
  return offset + stride * (isTopDown ? y : height - 1 - y);
}

function readRgb(bytes: Uint8Array, header: BmpHeader, values: Uint8Array): void {
  const { width, height } = header;
  for (let y = 0, targetOffset = 0; y < height; y++) {
    for (
      let sourceOffset = getRowOffset(header, y), end = targetOffset + width * 3;
      targetOffset < end;
      sourceOffset += 3, targetOffset += 3
    ) {
      values[targetOffset] = bytes[sourceOffset + 2];
      values[targetOffset + 1] = bytes[sourceOffset + 1];
      values[targetOffset + 2] = bytes[sourceOffset];
    }
  }
}

function readLuma(bytes: Uint8Array, header: BmpHeader, values: Uint8Array): void {
  const { width, height } = header;
  const [source, target] = [toDataView(bytes), toDataView(values)];
  for (let y = 0; y < height; y++)
    readLumaRow(source, getRowOffset(header, y), target, y * width, width);
}

/** Converts four pixels (three 32-bit words) per iteration, then the remainder. */
function readLumaRow(
  source: DataView,
  sourceOffset: number,
  target: DataView,
  targetOffset: number,
  width: number,
): void {
  const end = targetOffset + width;
  for (; targetOffset + 4 <= end; sourceOffset += 12, targetOffset += 4) {
    const firstWord = source.getInt32(sourceOffset, true);
    const secondWord = source.getInt32(sourceOffset + 4, true);
    const thirdWord = source.getInt32(sourceOffset + 8, true);
    const packedLuma =
      computeLuma((firstWord >> 16) & 255, (firstWord >> 8) & 255, firstWord & 255) |
      (computeLuma((secondWord >> 8) & 255, secondWord & 255, firstWord >>> 24) << 8) |
      (computeLuma(thirdWord & 255, secondWord >>> 24, (secondWord >> 16) & 255) << 16) |
      (computeLuma(thirdWord >>> 24, (thirdWord >> 16) & 255, (thirdWord >> 8) & 255) << 24);
    target.setInt32(targetOffset, packedLuma, true);
  }
  for (; targetOffset < end; sourceOffset += 3) {
    target.setUint8(
      targetOffset++,
      computeLuma(
        source.getUint8(sourceOffset + 2),
        source.getUint8(sourceOffset + 1),
        source.getUint8(sourceOffset),
      ),
    );
  }
}

function readMaskedPixels(bytes: Uint8Array, header: BmpHeader): Uint8Array {
  const { width, height, bitsPerPixel } = header;
  const masks = header.masks[3] ? header.masks : header.masks.slice(0, 3);
  const scales = masks.map((mask) => (mask ? 255 / mask : 0));
  const view = toDataView(bytes);
  const values = new Uint8Array(width * height * masks.length);
  for (let y = 0, targetOffset = 0; y < height; y++) {
    for (
      let x = 0, sourceOffset = getRowOffset(header, y);
      x < width;
      x++, sourceOffset += bitsPerPixel / 8
    ) {
      const pixel =
        bitsPerPixel === 16
          ? view.getUint16(sourceOffset, true)
          : view.getUint32(sourceOffset, true);
      for (let channel = 0; channel < masks.length; channel++) {
        values[targetOffset++] = ((pixel & masks[channel]) >>> 0) * scales[channel] + 0.5;
      }
    }
  }
  // Many writers declare an alpha channel and leave it empty, and viewers show those as opaque.
  if (masks.length === 4 && values.every((value, index) => index % 4 < 3 || value === 0)) {
    for (let index = 3; index < values.length; index += 4) values[index] = 255;
  }
  return values;
}

function readIndices(bytes: Uint8Array, header: BmpHeader): Uint8Array {
  const { width, height, bitsPerPixel } = header;
  const mask = 2 ** bitsPerPixel - 1;
  const indices = new Uint8Array(width * height);
  for (let y = 0, targetOffset = 0; y < height; y++) {
    const start = getRowOffset(header, y);
    for (let bitOffset = 0; bitOffset < width * bitsPerPixel; bitOffset += bitsPerPixel) {
      indices[targetOffset++] =
        (bytes[start + (bitOffset >>> 3)] >> (8 - bitsPerPixel - (bitOffset & 7))) & mask;
    }
  }
  return indices;
}

const [END_OF_LINE, END_OF_IMAGE, DELTA] = [0, 1, 2];

/** Decodes RLE4 or RLE8. Pixels that a delta code skips keep palette index 0. */
function readRunLengthIndices(bytes: Uint8Array, header: BmpHeader): Uint8Array {
  const { width, height, bitsPerPixel, isTopDown } = header;
  // Except for delta codes, two bytes hold at most 255 pixels, so a tiny file cannot be a huge image.
  if (width * height > Math.max(2 ** 24, 128 * bytes.length)) throw createTruncatedFileError();
  const indices = new Uint8Array(width * height);
  let [offset, x, line] = [header.offset, 0, 0];
  const writePixel = (byte: number, position: number): void => {
    const index = bitsPerPixel === 8 ? byte : position % 2 === 0 ? byte >> 4 : byte & 15;
    if (x < width) indices[(isTopDown ? line : height - 1 - line) * width + x] = index;
    x++;
  };
  while (line < height && !(line === height - 1 && x >= width)) {
    if (offset + 2 > bytes.length) throw createTruncatedFileError();
    const runLength = bytes[offset++];
    const code = bytes[offset++];
    if (runLength > 0)
      for (let position = 0; position < runLength; position++) writePixel(code, position);
    else if (code === END_OF_IMAGE) break;
    else if (code === END_OF_LINE) [x, line] = [0, line + 1];
    else {
      const length = code === DELTA ? 2 : Math.ceil((code * bitsPerPixel) / 8);
      if (offset + length > bytes.length) throw createTruncatedFileError();
      if (code === DELTA) [x, line] = [x + bytes[offset], line + bytes[offset + 1]];
      else for (let n = 0; n < code; n++) writePixel(bytes[offset + ((n * bitsPerPixel) >> 3)], n);
      offset += length + (length % 2);
    }
  }
  return indices;
}

function applyPalette(indices: Uint8Array, palette: Uint8Array, channels: number): Uint8Array {
  const values = new Uint8Array(indices.length * channels);
  for (let sourceOffset = 0, targetOffset = 0; sourceOffset < indices.length; sourceOffset++) {
    for (let channel = 0; channel < channels; channel++) {
      values[targetOffset++] = palette[indices[sourceOffset] * 3 + channel];
    }
  }
  return values;
}
