import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createPrivateDirectory, listDirectory, writeFileAtomicSync } from './files';
import { getUserDataDirectory } from './user-directory';
import type { Codec } from '@core/util/codec';

/**
 * A collection in the user data directory, with one JSON file per entry, so that concurrent
 * processes do not overwrite each other's entries.
 */
export class JsonFileStore<Entry> {
  constructor(
    private readonly name: string,
    private readonly codec: Codec<Entry>,
  ) {}

  /** Lists the entries. Skips corrupt files, which the next `put` of their id replaces. */
  list(): Entry[] {
    const { directory } = this;
    return listDirectory(directory)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => {
        try {
          return [this.codec.decode(JSON.parse(readFileSync(join(directory, name), 'utf8')))];
        } catch {
          return [];
        }
      });
  }

  put(id: string, entry: Entry): void {
    createPrivateDirectory(this.directory);
    writeFileAtomicSync(
      join(this.directory, `${id}.json`),
      JSON.stringify(this.codec.encode(entry)),
    );
  }

  remove(id: string): void {
    rmSync(join(this.directory, `${id}.json`), { force: true });
  }

  private get directory(): string {
    return join(getUserDataDirectory(), this.name);
  }
}
