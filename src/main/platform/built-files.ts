import { fileURLToPath } from 'node:url';

/** Resolves `name` against the directory of the built entry files. */
export function resolveBuiltFile(name: string): string {
  const moduleUrl = import.meta.url;
  return fileURLToPath(new URL(name, moduleUrl));
}
