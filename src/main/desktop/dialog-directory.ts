import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { app } from 'electron';
import { JsonFileStore } from '../platform/json-file-store';
import { dialogDirectoryCodec } from '../storage/codecs/user-data';

type DialogKind = 'open' | 'save';

const directories = new JsonFileStore('dialogs', dialogDirectoryCodec);

/** Returns the directory in which a dialog starts. Since Electron 43 the default is always Downloads. */
export function getDialogDirectory(kind: DialogKind): string {
  const directory = directories.list().find((entry) => entry.kind === kind)?.directory;
  if (directory && existsSync(directory)) return directory;
  return app.getPath(kind === 'open' ? 'home' : 'downloads');
}

/** Makes the next dialog of this kind start beside `selectedPath`, also after a restart. */
export function saveDialogDirectory(kind: DialogKind, selectedPath: string): void {
  try {
    directories.put(kind, { kind, directory: dirname(selectedPath) });
  } catch {
    // A full disk must not discard the user's selection.
  }
}
