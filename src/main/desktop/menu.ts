import { Menu, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import type { RecentProject } from '@core/contracts/types';
import type { MenuCommand } from '@core/contracts/desktop-bridge';
import { SCREENS } from '@core/contracts/screens';
import { pickPath } from './dialogs';
import { sendCommand } from './window';

type MenuItem = MenuItemConstructorOptions;

const MENU_SCREENS = [{ name: 'start', title: 'Start' }, ...SCREENS];
const MAX_RECENT_PROJECT_COUNT = 10;
const SEPARATOR: MenuItem = { type: 'separator' };
const IS_MAC = process.platform === 'darwin';

export function setApplicationMenu(window: BrowserWindow, recentProjects: RecentProject[]): void {
  const createCommandItem = (
    label: string,
    command: MenuCommand,
    accelerator?: string,
  ): MenuItem => ({
    label,
    accelerator,
    click: () => sendCommand(window, command),
  });
  const createOpenItem = (
    label: string,
    kind: 'folder' | 'file',
    accelerator: string,
  ): MenuItem => ({
    label,
    accelerator,
    async click() {
      const path = await pickPath(window, kind);
      if (path) sendCommand(window, { kind: 'open', path });
    },
  });
  const recentItems = recentProjects
    .slice(0, MAX_RECENT_PROJECT_COUNT)
    // A single ampersand would mark an access key.
    .map(({ name, directory }) =>
      createCommandItem(name.replaceAll('&', '&&'), { kind: 'open', path: directory }),
    );

  const fileMenu: MenuItem[] = [
    createOpenItem('Open Folder…', 'folder', 'CmdOrCtrl+O'),
    createOpenItem('Open File…', 'file', 'CmdOrCtrl+Shift+O'),
    { label: 'Open Recent', enabled: recentItems.length > 0, submenu: recentItems },
    SEPARATOR,
    { role: IS_MAC ? 'close' : 'quit' },
  ];
  const editMenu: MenuItem[] = [
    createCommandItem('Undo', { kind: 'undo' }, 'CmdOrCtrl+Z'),
    createCommandItem(
      'Redo',
      { kind: 'redo' },
      process.platform === 'win32' ? 'Ctrl+Y' : 'CmdOrCtrl+Shift+Z',
    ),
    SEPARATOR,
    { role: 'cut' },
    { role: 'copy' },
    { role: 'paste' },
    { role: 'selectAll' },
  ];
  const viewMenu: MenuItem[] = [
    ...MENU_SCREENS.map(({ name, title }, index) =>
      createCommandItem(
        title,
        { kind: 'show', screen: name },
        index < 9 ? `CmdOrCtrl+${index + 1}` : undefined,
      ),
    ),
    SEPARATOR,
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { role: 'resetZoom' },
    SEPARATOR,
    { role: 'togglefullscreen' },
    { role: 'reload' },
  ];
  const helpMenu: MenuItem[] = [createCommandItem('Keyboard Shortcuts', { kind: 'keys' })];

  const includeOnMac = (item: MenuItem): MenuItem[] => (IS_MAC ? [item] : []);
  const menu = Menu.buildFromTemplate([
    ...includeOnMac({ role: 'appMenu' }),
    { label: '&File', submenu: fileMenu },
    { label: '&Edit', submenu: editMenu },
    { label: '&View', submenu: viewMenu },
    ...includeOnMac({ role: 'windowMenu' }),
    { label: '&Help', role: 'help', submenu: IS_MAC ? helpMenu : [...helpMenu, { role: 'about' }] },
  ]);
  Menu.setApplicationMenu(menu);
}
