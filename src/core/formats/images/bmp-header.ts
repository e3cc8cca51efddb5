import type { ImageShape } from '../../data/image';
import { InputError } from '../../util/errors';
import {
  createTruncatedFileError,
  createCorruptFileError,
  hasSignature,
  createWrongFormatError,
} from '../bytes';
import { toDataView } from '../../math/matrix/matrix';
import { assertWithinLimit } from '../limits';
import { isGrayPalette } from './pixels';

export interface BmpHeader extends ImageShape {
  isTopDown: boolean;
  bitsPerPixel: number;
  packing: 'rows' | 'runs' | 'embedded';
  /** The bit masks of red, green, blue and alpha in a pixel of 16 or 32 bits. */
  masks: number[];
  /** 256 colors as red, green and blue, for pixels of up to 8 bits. */
  palette: Uint8Array | null;
  offset: number;
  stride: number;
  /** The minimum file size, in bytes. */
  size: number;
}

/** The size of the longest header and palette. */
export const BMP_HEADER_BYTES = 14 + 124 + 16 + 256 * 4;

const OS2_CORE_HEADER_BYTES = 12;
const INFO_HEADER_BYTES = 40;
const [RGB, RLE8, RLE4, BITFIELDS, JPEG, PNG, ALPHA_BITFIELDS] = [0, 1, 2, 3, 4, 5, 6];

export function isBmp(head: Uint8Array): boolean {
  return hasSignature(head, 'BM') && !head[15] && !head[16] && !head[17];
}

export function readBmpHeader(head: Uint8Array): BmpHeader {
  if (!isBmp(head)) throw createWrongFormatError(head, 'a BMP image');
  const headerLength = head[14];
  if (head.length < 26 || head.length < 14 + headerLength) throw createTruncatedFileError();
  if (headerLength !== OS2_CORE_HEADER_BYTES && headerLength < 16)
    throw createCorruptFileError(`a header of ${headerLength} bytes`);
  const view = toDataView(head);
  // OS/2 may end its header early, and the fields that are left out are 0.
  const readField = (fieldOffset: number): number =>
    fieldOffset + 4 <= headerLength ? view.getUint32(14 + fieldOffset, true) : 0;
  const isOs2Core = headerLength === OS2_CORE_HEADER_BYTES;
  const width = isOs2Core ? view.getUint16(18, true) : view.getInt32(18, true);
  const signedHeight = isOs2Core ? view.getUint16(20, true) : view.getInt32(22, true);
  const height = Math.abs(signedHeight);
  const bitsPerPixel = view.getUint16(isOs2Core ? 24 : 28, true);
  if (width <= 0 || height === 0) throw createCorruptFileError(`a size of ${width} × ${height}`);
  assertWithinLimit('pixels', width * height);

  const compression = readField(16);
  const packing = getPacking(compression, bitsPerPixel);
  const offset = view.getUint32(10, true);
  if (offset < 14 + headerLength)
    throw createCorruptFileError('its pixels start inside its header');
  const palette =
    bitsPerPixel <= 8 && packing !== 'embedded'
      ? readPalette(
          head.subarray(14 + headerLength, offset),
          isOs2Core ? 3 : 4,
          readField(32) || 2 ** bitsPerPixel,
        )
      : null;
  const stride = Math.ceil((width * bitsPerPixel) / 32) * 4;
  // Some writers leave out the last row's padding.
  const rowsSize = stride * (height - 1) + Math.ceil((width * bitsPerPixel) / 8);
  return {
    width,
    height,
    channels: palette && isGrayPalette(palette) ? 1 : 3,
    isTopDown: signedHeight < 0,
    bitsPerPixel,
    packing,
    masks: readMasks(view, headerLength, compression, bitsPerPixel),
    palette,
    offset,
    stride,
    size: offset + (packing === 'rows' ? rowsSize : readField(20)),
  };
}

function getPacking(compression: number, bitsPerPixel: number): BmpHeader['packing'] {
  if (compression === RGB && [1, 2, 4, 8, 16, 24, 32].includes(bitsPerPixel)) return 'rows';
  if ([BITFIELDS, ALPHA_BITFIELDS].includes(compression) && [16, 32].includes(bitsPerPixel))
    return 'rows';
  if ((compression === RLE8 && bitsPerPixel === 8) || (compression === RLE4 && bitsPerPixel === 4))
    return 'runs';
  if ([JPEG, PNG].includes(compression) && bitsPerPixel === 0) return 'embedded';
  throw new InputError(
    `BMP compression ${compression} at ${bitsPerPixel} bits per pixel is not supported; save it as PNG`,
  );
}

function readPalette(entries: Uint8Array, entryBytes: number, declaredCount: number): Uint8Array {
  const colorCount = Math.min(256, declaredCount, Math.floor(entries.length / entryBytes));
  if (colorCount === 0) throw createCorruptFileError('it has no palette');
  const palette = new Uint8Array(256 * 3);
  for (let index = 0; index < colorCount; index++) {
    for (let channel = 0; channel < 3; channel++) {
      palette[index * 3 + channel] = entries[index * entryBytes + 2 - channel];
    }
  }
  return palette;
}

function readMasks(
  view: DataView,
  headerLength: number,
  compression: number,
  bitsPerPixel: number,
): number[] {
  if (compression !== BITFIELDS && compression !== ALPHA_BITFIELDS) {
    return bitsPerPixel === 16 ? [0x7c00, 0x03e0, 0x001f, 0] : [0xff0000, 0xff00, 0xff, 0];
  }
  // The masks follow a plain info header, and have the same offset inside the longer ones.
  const maskCount =
    compression === ALPHA_BITFIELDS || headerLength >= INFO_HEADER_BYTES + 16 ? 4 : 3;
  if (view.byteLength < 14 + INFO_HEADER_BYTES + 4 * maskCount) throw createTruncatedFileError();
  return [0, 1, 2, 3].map((index) =>
    index < maskCount ? view.getUint32(14 + INFO_HEADER_BYTES + 4 * index, true) : 0,
  );
}
