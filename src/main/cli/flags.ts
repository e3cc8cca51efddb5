import { createObjectCodec, type Codec, type Fields } from '@core/util/codec';
import { allowAllPolicy, type ReadablePath, type WritablePath } from '../platform/path-policy';
import type { ExportOptions } from '../project/destination';

/** Commander's parsed options. Its keys derive from the flags: `--dry-run` is `dryRun`. */
export type Flags = Readonly<Record<string, unknown>>;

export const readablePathCodec: Codec<ReadablePath> = {
  encode: (path) => path,
  decode: (path) => allowAllPolicy.authorizeRead(path as string),
};

export const writablePathCodec: Codec<WritablePath> = {
  encode: (path) => path,
  decode: (path) => allowAllPolicy.authorizeWrite(path as string),
};

/**
 * Maps flags onto an internal object, so that no property name has to equal a flag's.
 *
 * @param fields Commander's key for each property. A flag that was not given sets no property.
 */
export function decodeFlags<Options extends object>(
  flags: Flags,
  fields: Fields<Options>,
): Options {
  return createObjectCodec<Options>(fields).decode(flags);
}

export interface CommonOptions {
  projectDirectory?: WritablePath;
  printsJson?: boolean;
}

export function decodeCommonOptions(flags: Flags): CommonOptions {
  return decodeFlags<CommonOptions>(flags, {
    projectDirectory: ['project', writablePathCodec],
    printsJson: 'json',
  });
}

/** Returns the run id or name that `--run` specifies. */
export function decodeRunReference(flags: Flags): string | undefined {
  return flags['run'] as string | undefined;
}

export function decodeExportOptions(flags: Flags): ExportOptions {
  return decodeFlags<ExportOptions>(flags, { force: 'force' });
}

/** Returns the output path that `--predictions` specifies. */
export function decodePredictionsPath(flags: Flags): WritablePath | undefined {
  return flags['predictions'] ? writablePathCodec.decode(flags['predictions']) : undefined;
}
