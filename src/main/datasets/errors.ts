import { InputError, getErrorMessage } from '@core/util/errors';
import { AmbiguousSourceError } from '../platform/error-response';

const REASON_BY_ERROR_CODE = new Map([
  ['ENOENT', 'it is no longer there'],
  ['ENOTDIR', 'it is no longer there'],
  ['EACCES', 'permission to read it is denied'],
  ['EPERM', 'permission to read it is denied'],
  ['EISDIR', 'it is a folder'],
  ['ELOOP', 'it is a circular symbolic link'],
  ['Z_BUF_ERROR', 'the file is cut off'],
  ['Z_DATA_ERROR', 'the file is damaged'],
]);

/** Describes a read error as a lowercase clause, for use in a longer message. */
export function getReadErrorReason(error: unknown): string {
  return (
    REASON_BY_ERROR_CODE.get((error as NodeJS.ErrnoException).code ?? '') ?? getErrorMessage(error)
  );
}

/**
 * Runs `operation`, and rethrows an input or system error as an `InputError` that names `file` and
 * ends with `advice`.
 */
export async function withFileErrorContext<T>(
  file: string,
  operation: () => T | Promise<T>,
  advice: string = 'Get a good copy of the file, or open another.',
): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    if (error instanceof AmbiguousSourceError) throw error;
    if (!(error instanceof InputError) && !(error as NodeJS.ErrnoException).code) throw error;
    throw new InputError(`Cannot read ${file}: ${getReadErrorReason(error)}. ${advice}`, {
      cause: error,
    });
  }
}
