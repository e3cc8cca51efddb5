/** The IPC channels between the preload script and Electron's main process. */
export const CHANNELS = {
  pickPath: 'pick-path',
  pickSavePath: 'pick-save-path',
  command: 'command',
} as const;
