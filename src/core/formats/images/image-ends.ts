import { createTruncatedFileError, hasSignature } from '../bytes';
import { toDataView } from '../../math/matrix/matrix';
import { readExactly, type ByteSource } from './image-header';

// Whether a file ends as its format should. Each throws if the file's structure shows truncation.

export function endsWithText(file: ByteSource, text: string): boolean {
  return hasSignature(file.read(Math.max(0, file.size - text.length), text.length), text);
}

export function hasCompleteRiffChunk(file: ByteSource): boolean {
  return toDataView(file.read(0, 8)).getUint32(4, true) + 8 <= file.size;
}

/** AVIF and HEIC files are a sequence of boxes, of which `mdat` holds the pixels. */
export function hasCompleteMediaBox(file: ByteSource): true {
  for (let position = 0; ;) {
    const box = readExactly(file, position, 16);
    const view = toDataView(box);
    const length = view.getUint32(0) === 1 ? Number(view.getBigUint64(8)) : view.getUint32(0);
    position += length;
    if (position > file.size) throw createTruncatedFileError();
    if (length < 8 || position === file.size || hasSignature(box, 'mdat', 4)) return true;
  }
}

const [STRIP_OFFSETS, STRIP_LENGTHS, TILE_OFFSETS, TILE_LENGTHS] = [273, 279, 324, 325];
const [CLASSIC_TIFF, SHORT] = [42, 3];

export function hasCompleteLastStrip(file: ByteSource): boolean {
  const isLittleEndian = hasSignature(file.read(0, 2), 'II');
  const readUint = (position: number, byteCount: number): number => {
    const view = toDataView(readExactly(file, position, byteCount));
    return byteCount === 2 ? view.getUint16(0, isLittleEndian) : view.getUint32(0, isLittleEndian);
  };
  if (readUint(2, 2) !== CLASSIC_TIFF) return false;
  const directoryOffset = readUint(4, 4);
  const end = directoryOffset + 2 + 12 * readUint(directoryOffset, 2);
  const lastValueByTag = new Map<number, number>();
  for (let entryOffset = directoryOffset + 2; entryOffset < end; entryOffset += 12) {
    const tag = readUint(entryOffset, 2);
    if (![STRIP_OFFSETS, STRIP_LENGTHS, TILE_OFFSETS, TILE_LENGTHS].includes(tag)) continue;
    const byteCount = readUint(entryOffset + 2, 2) === SHORT ? 2 : 4;
    const length = byteCount * Math.max(1, readUint(entryOffset + 4, 4));
    // Values that fit in four bytes are stored instead of their offset.
    const start = length <= 4 ? entryOffset + 8 : readUint(entryOffset + 8, 4);
    lastValueByTag.set(tag, readUint(start + length - byteCount, byteCount));
  }
  const offset = lastValueByTag.get(STRIP_OFFSETS) ?? lastValueByTag.get(TILE_OFFSETS) ?? Infinity;
  return (
    offset + (lastValueByTag.get(STRIP_LENGTHS) ?? lastValueByTag.get(TILE_LENGTHS) ?? Infinity) <=
    file.size
  );
}
