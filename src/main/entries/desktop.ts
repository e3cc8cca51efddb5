import { join, resolve } from 'node:path';
import { app, protocol, type BrowserWindow } from 'electron';
import { serveStaticFile } from '../server/static-files';
import type { RecentProject } from '@core/contracts/types';
import { createPrivateDirectory } from '../platform/files';
import { getUserDataDirectory } from '../platform/user-directory';
import { ApiProcess } from '../desktop/api-process';
import { applySecurityPolicy } from '../desktop/security-policy';
import { setApplicationMenu } from '../desktop/menu';
import { WINDOW_OPENED_MESSAGE } from '../platform/window-opened-message';
import { PAGE_URL, SCHEME } from '../desktop/origin';
import { openWindow, sendCommand } from '../desktop/window';

let window: BrowserWindow | undefined;
let initialPath = getDataPathArgument();

function getDataPathArgument(): string | undefined {
  const positionals = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  // In an unpackaged app, the first positional argument is the app's own path.
  const dataPath = positionals.at(process.defaultApp ? 1 : 0);
  return !dataPath || dataPath.startsWith('sample:') ? dataPath : resolve(dataPath);
}

/** Focuses the window and opens `path`, after a second launch or a drop on the Dock icon. */
function focusWindow(path: string | undefined): void {
  if (!window) return void (initialPath = path ?? initialPath);
  if (window.isDestroyed()) return;
  if (window.isMinimized()) window.restore();
  window.focus();
  if (path) sendCommand(window, { kind: 'open', path });
}

function syncRecentMenu(window: BrowserWindow, api: ApiProcess): void {
  let currentMenuKey = '';
  async function refreshMenu(): Promise<void> {
    const response = await api.fetch(new Request(`${PAGE_URL}api/recent`));
    if (!response.ok) return;
    const recentProjects = (await response.json()) as RecentProject[];
    const menuKey = JSON.stringify(recentProjects.map(({ name, directory }) => [name, directory]));
    if (menuKey === currentMenuKey || window.isDestroyed()) return;
    currentMenuKey = menuKey;
    setApplicationMenu(window, recentProjects);
  }
  setApplicationMenu(window, []);
  window.on('focus', refreshMenu);
  window.webContents.on('did-finish-load', refreshMenu).on('did-navigate-in-page', refreshMenu);
}

function startApp(): void {
  const api = new ApiProcess();
  // Static files are served by this process, so that the page renders while the API starts.
  protocol.handle(SCHEME, (request) =>
    request.url.startsWith(`${PAGE_URL}api/`) ? api.fetch(request) : serveStaticFile(request),
  );
  app.once('will-quit', (event) => {
    event.preventDefault();
    // Defer the exit: Electron can crash if it shuts down inside a utility process's exit handler.
    void api.close().then(() => setImmediate(() => app.exit()));
  });
  window = openWindow(initialPath);
  syncRecentMenu(window, api);
  console.log(WINDOW_OPENED_MESSAGE);
}

const profileDirectory = join(getUserDataDirectory(), 'window');
createPrivateDirectory(profileDirectory);
app.setPath('userData', profileDirectory);

if (app.requestSingleInstanceLock({ path: initialPath })) {
  applySecurityPolicy();
  protocol.registerSchemesAsPrivileged([
    {
      scheme: SCHEME,
      privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true },
    },
  ]);
  app.on('second-instance', (_event, _argv, _workingDirectory, launchData) =>
    focusWindow((launchData as { path?: string } | null)?.path),
  );
  app.on('open-file', (event, path) => {
    event.preventDefault();
    focusWindow(path);
  });
  app.on('window-all-closed', () => app.quit());
  void app.whenReady().then(startApp);
} else {
  app.quit();
}
