import { existsSync, readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { Decoder } from 'cbor-x/decode';
import { Encoder } from 'cbor-x/encode';
import type { Codec } from '@core/util/codec';

// Layout: the CBOR array [checksum, value], as a 2-byte header, a 4-byte CRC-32 and the value.
const CHECKSUM_OFFSET = 2;
const VALUE_OFFSET = 6;
const CHECKSUM_PLACEHOLDER = 0xffffffff;

/** Serializes the stored form of `value`, which may contain typed arrays and Maps. */
export function serializeCbor<Value>(codec: Codec<Value>, value: NoInfer<Value>): Uint8Array {
  const encoder = new Encoder({ useRecords: false, tagUint8Array: true });
  const bytes = encoder.encode([CHECKSUM_PLACEHOLDER, codec.encode(value)]);
  bytes.writeUInt32BE(crc32(bytes.subarray(VALUE_OFFSET)), CHECKSUM_OFFSET);
  return bytes;
}

export function hasValidChecksum(bytes: Uint8Array): boolean {
  if (bytes.length <= VALUE_OFFSET) return false;
  const checksum = new DataView(bytes.buffer, bytes.byteOffset).getUint32(CHECKSUM_OFFSET);
  return checksum === crc32(bytes.subarray(VALUE_OFFSET));
}

export function deserializeCbor<Value>(codec: Codec<Value>, bytes: Uint8Array): Value {
  return codec.decode(new Decoder({ useRecords: false }).decode(bytes.subarray(VALUE_OFFSET)));
}

/** Reads and decodes a CBOR file. Returns undefined if it is missing or its checksum is invalid. */
export function readCborFile<Value>(codec: Codec<Value>, file: string): Value | undefined {
  const bytes = existsSync(file) && readFileSync(file);
  return bytes && hasValidChecksum(bytes) ? deserializeCbor(codec, bytes) : undefined;
}
