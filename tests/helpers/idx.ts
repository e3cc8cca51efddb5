/** Encodes big-endian 32-bit integers, as in an IDX file's header. */
export function encodeIdxHeader(...values: number[]) {
  return Buffer.from(Int32Array.from(values).buffer).swap32();
}
