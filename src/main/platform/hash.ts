import { createHash } from 'node:crypto';

/** Hashes strings, typed arrays and JSON values to 12 hexadecimal digits. */
export function computeShortHash(...parts: unknown[]): string {
  const hash = createHash('sha1');
  parts.forEach((part, index) => {
    if (index > 0) hash.update('\0');
    const isRaw = typeof part === 'string' || ArrayBuffer.isView(part);
    hash.update(isRaw ? (part as string | Uint8Array) : JSON.stringify([part]));
  });
  return hash.digest('hex').slice(0, 12);
}
