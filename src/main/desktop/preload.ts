import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { DesktopBridge, MenuCommand } from '@core/contracts/desktop-bridge';
import { CHANNELS } from './channels';

const TEXT_FIELD_SELECTOR = ':read-write';

const listeners = new Set<(command: MenuCommand) => void>();
/** Commands received before the page registered a listener. */
const pendingCommands: MenuCommand[] = [];

function dispatchCommand(command: MenuCommand): void {
  if (listeners.size === 0) pendingCommands.push(command);
  listeners.forEach((listener) => listener(command));
}

ipcRenderer.on(CHANNELS.command, (_event, command: MenuCommand) => {
  const isEdit = command.kind === 'undo' || command.kind === 'redo';
  if (isEdit && document.activeElement?.matches(TEXT_FIELD_SELECTOR))
    document.execCommand(command.kind);
  else dispatchCommand(command);
});

const bridge: DesktopBridge = {
  pickPath: (kind) => ipcRenderer.invoke(CHANNELS.pickPath, kind),
  pickSavePath: (suggestedName) => ipcRenderer.invoke(CHANNELS.pickSavePath, suggestedName),
  getFilePath: (file) => webUtils.getPathForFile(file),
  onCommand(listener) {
    listeners.add(listener);
    pendingCommands.splice(0).forEach(dispatchCommand);
    return () => void listeners.delete(listener);
  },
};

contextBridge.exposeInMainWorld('desktop', bridge);
