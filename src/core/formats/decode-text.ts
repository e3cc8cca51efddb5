import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { InputError } from '../util/errors';
import { detectActualFormat } from './bytes';
import { assertWithinLimit } from './limits';

export class UnknownEncodingError extends InputError {
  constructor() {
    super('its text is not UTF-8; save it as "CSV UTF-8"');
  }
}

/**
 * Decodes a text file. A byte order mark overrides `encoding`.
 * @throws UnknownEncodingError if `encoding` is omitted and the text has undecodable characters.
 */
export function decodeText(bytes: Uint8Array, encoding?: string): string {
  assertWithinLimit('text', bytes.length);
  const formatError = detectActualFormat(bytes, 'the text that was expected');
  if (formatError) throw formatError;
  const text = legacyHookDecode(bytes, encoding);
  // UTF-16 without a byte order mark has a NUL next to its first character.
  if (!encoding && /^.?\0|\ufffd/.test(text)) throw new UnknownEncodingError();
  return text;
}
