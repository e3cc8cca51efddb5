import { createCipheriv, createSecretKey } from 'node:crypto';
import { computeByteDigest } from '@core/data/digests';
import { toDataView } from '@core/math/matrix/matrix';
import { statFile, type ListedFile } from '../listing';

/** The digest of a file that has not been read. No content has it. */
export const UNKNOWN_DIGEST = 0;

// GMAC under a public key is a polynomial hash that x86 and ARM compute in hardware, four times as
// fast as SHA-1. It guards against chance collisions only. Digests are stored: never change these.
const GMAC_KEY = createSecretKey(Buffer.from('offdiag contents'));
const GMAC_NONCE = Buffer.alloc(12);

const statFields = new Float64Array(4);
const statView = toDataView(statFields);

/**
 * Returns a positive 53-bit hash of all the bytes. Each chunk is consumed before the next is
 * requested.
 */
export function digestContent(chunks: Iterable<Uint8Array>): number {
  const gmac = createCipheriv('aes-128-gcm', GMAC_KEY, GMAC_NONCE);
  for (const chunk of chunks) gmac.setAAD(chunk);
  gmac.final();
  const tag = gmac.getAuthTag();
  return computeByteDigest(toDataView(tag), 0, tag.length) || 1;
}

/**
 * Returns a hash that changes when a file is written or replaced, even if its size and mtime are
 * preserved.
 */
export function hashFileStats({ size, mtimeMs, ctimeMs, inode }: ListedFile): number {
  statFields.set([size, mtimeMs, ctimeMs, inode]);
  return computeByteDigest(statView, 0, statView.byteLength);
}

/** Returns the current `hashFileStats` of `path`, or null if the file is inaccessible. */
export function readStatHash(path: string): number | null {
  try {
    return hashFileStats(statFile(path));
  } catch {
    return null;
  }
}
