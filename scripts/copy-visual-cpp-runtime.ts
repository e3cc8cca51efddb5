import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A Windows binary's import table spells its libraries in ASCII. */
const RUNTIME_LIBRARY = /(?:msvcp|vcruntime)140\w*\.dll/gi;

/**
 * Copies the Visual C++ libraries that the binaries in `binaryDirectory` import next to them, where
 * Windows looks first. ONNX Runtime needs them, and neither it nor Windows ships them.
 * @param sourceDirectory Holds the libraries, as System32 does once the Redistributable is installed.
 * @throws If a library is missing, since the app could then not train on a new machine.
 */
export function copyVisualCppRuntime(binaryDirectory: string, sourceDirectory: string): void {
  const libraryNames = readdirSync(binaryDirectory).flatMap(
    (name) => readFileSync(join(binaryDirectory, name), 'latin1').match(RUNTIME_LIBRARY) ?? [],
  );
  for (const name of new Set(libraryNames.map((libraryName) => libraryName.toLowerCase()))) {
    if (!existsSync(join(sourceDirectory, name))) {
      throw new Error(
        `${name} is not in ${sourceDirectory}. Install the latest Visual C++ Redistributable, then package again.`,
      );
    }
    copyFileSync(join(sourceDirectory, name), join(binaryDirectory, name));
  }
}
