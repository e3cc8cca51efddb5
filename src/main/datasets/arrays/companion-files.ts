import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseFileName } from '../detection/file-names';
import { statFile, type ListedFile } from '../listing';

/**
 * Finds the other files with the same set and split in their names. Each file may be wrapped in a
 * directory of its own name.
 */
export function findCompanionFiles({ name, path }: ListedFile): ListedFile[] {
  const { set, split } = parseFileName(name);
  const isCompanion = (otherName: string): boolean => {
    const parsedName = parseFileName(otherName);
    return !otherName.startsWith('.') && parsedName.set === set && parsedName.split === split;
  };
  const isWrapperDirectory = (directory: string): boolean =>
    directory.includes('idx') && isCompanion(directory);
  const parentDirectory = dirname(path);
  const directory = isWrapperDirectory(basename(parentDirectory))
    ? dirname(parentDirectory)
    : parentDirectory;
  return readdirSync(directory, { withFileTypes: true })
    .flatMap((entry) => {
      const otherPath = join(directory, entry.name);
      if (!entry.isDirectory()) return otherPath;
      return isWrapperDirectory(entry.name)
        ? readdirSync(otherPath).map((childName) => join(otherPath, childName))
        : [];
    })
    .filter((otherPath) => otherPath !== path && isCompanion(basename(otherPath)))
    .map(statFile);
}
