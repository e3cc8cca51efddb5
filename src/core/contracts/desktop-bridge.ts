/** The API that the preload script exposes as `window.desktop`. It is undefined in a browser. */
export interface DesktopBridge {
  /** Shows a native dialog. Resolves to null if the user cancels. */
  pickPath(kind: 'folder' | 'file'): Promise<string | null>;
  pickSavePath(suggestedName: string): Promise<string | null>;
  /** Returns the path of a dropped file or directory. */
  getFilePath(file: File): string;
  /** Subscribes to menu commands, and returns a function that unsubscribes. */
  onCommand(listener: (command: MenuCommand) => void): () => void;
}

export type MenuCommand =
  /** Shows the import preview for `path`, or its project if it has one. */
  | { kind: 'open'; path: string }
  /** Navigates to the screen with this lowercase name. */
  | { kind: 'show'; screen: string }
  | { kind: 'undo' | 'redo' | 'keys' };
