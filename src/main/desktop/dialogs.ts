import { basename, join } from 'node:path';
import { dialog, type BrowserWindow, type SaveDialogOptions } from 'electron';
import { CHANNELS } from './channels';
import { getDialogDirectory, saveDialogDirectory } from './dialog-directory';
import { isPageUrl } from './origin';

export async function pickPath(
  window: BrowserWindow,
  kind: 'folder' | 'file',
): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    defaultPath: getDialogDirectory('open'),
    properties: kind === 'folder' ? ['openDirectory', 'createDirectory'] : ['openFile'],
  });
  if (filePaths.length === 0) return null;
  saveDialogDirectory('open', filePaths[0]);
  return filePaths[0];
}

/** Registers the IPC handlers for native dialogs, and shows a save dialog for downloads. */
export function registerDialogHandlers(window: BrowserWindow): void {
  const { ipc, session } = window.webContents;

  function registerHandler(
    channel: string,
    handler: (argument: string) => Promise<string | null>,
  ): void {
    ipc.handle(channel, ({ senderFrame }, argument: unknown) => {
      const isAppPage = senderFrame && !senderFrame.parent && isPageUrl(senderFrame.url);
      if (!isAppPage) throw new Error('Only the Offdiag page may open a dialog.');
      return handler(String(argument));
    });
  }

  registerHandler(CHANNELS.pickPath, (kind) =>
    pickPath(window, kind === 'folder' ? 'folder' : 'file'),
  );
  registerHandler(CHANNELS.pickSavePath, async (name) => {
    const { canceled, filePath } = await dialog.showSaveDialog(window, getSaveDialogOptions(name));
    if (canceled) return null;
    saveDialogDirectory('save', filePath);
    return filePath;
  });
  session.on('will-download', (_event, item) => {
    item.setSaveDialogOptions(getSaveDialogOptions(item.getFilename()));
    item.once('done', (_done, state) => {
      if (state === 'completed') saveDialogDirectory('save', item.getSavePath());
    });
  });
}

function getSaveDialogOptions(name: string): SaveDialogOptions {
  return {
    defaultPath: join(getDialogDirectory('save'), basename(name)),
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  };
}
