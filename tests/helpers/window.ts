import { resolve } from 'node:path';
import { _electron } from 'playwright-core';
import { inject, type TestContext } from 'vitest';
import { getSandboxSwitches } from '@main/cli/launcher/launch-runtime';
import { skipUnless, createTempDirectory } from './files';

interface WindowOptions {
  /** Data to open at start-up. */
  data?: string;
  /** The data home, to share one with the command line or an earlier window. */
  home?: string;
  colorScheme?: 'light' | 'dark';
  size?: { width: number; height: number };
  /** Overrides of the Electron executable, the app directory and the environment. */
  executable?: string;
  appDirectory?: string;
  env?: NodeJS.ProcessEnv;
}

export type AppWindow = Awaited<ReturnType<typeof openWindow>>;

/** Returns the path of Electron's executable, or skips the test if no window can open. */
export function requireElectron(context: TestContext) {
  const runtime = inject('runtime');
  if ('executable' in runtime) return runtime.executable;
  skipUnless(context, false, `it needs a window, and ${runtime.reason}`);
  throw new Error('The test was not skipped.');
}

/** Launches the built app in Electron, and closes it when the test ends. */
export async function openWindow(context: TestContext, options: WindowOptions = {}) {
  const { data, home = createTempDirectory(), colorScheme = 'light', size } = options;
  const env = {
    ...(options.env ?? process.env),
    OFFDIAG_HOME: home,
    ELECTRON_RUN_AS_NODE: undefined,
  };
  const app = await _electron.launch({
    executablePath: options.executable ?? requireElectron(context),
    args: [...getSandboxSwitches(), resolve(options.appDirectory ?? '.'), ...(data ? [data] : [])],
    env: env as unknown as Record<string, string>,
    colorScheme,
  });
  context.onTestFinished(() => app.close().catch(() => {}));
  let stderrText = '';
  app.process().stderr!.on('data', (chunk) => (stderrText += chunk));
  /** The page's console errors and uncaught exceptions. */
  const errors: string[] = [];
  app.context().on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  app.context().on('weberror', (webError) => errors.push(String(webError.error())));
  const page = await app.firstWindow();
  await page.waitForURL(/^offdiag:/);
  const nativeWindow = await app.browserWindow(page);

  /** Resizes the window's content area, and waits for the viewport to match. */
  async function setSize(contentSize: { width: number; height: number }) {
    await nativeWindow.evaluate(
      (window, { width, height }) => window.setContentSize(width, height),
      contentSize,
    );
    await page.waitForFunction(
      ({ width, height }) => innerWidth === width && innerHeight === height,
      contentSize,
    );
  }

  /** Stubs the native open and save dialogs to return `path`, or to cancel if it is null. */
  function stubDialogs(path: string | null) {
    return app.evaluate(({ dialog }, path) => {
      const isCanceled = path === null;
      dialog.showOpenDialog = async () => ({
        canceled: isCanceled,
        filePaths: isCanceled ? [] : [path],
      });
      dialog.showSaveDialog = async () => ({ canceled: isCanceled, filePath: path ?? '' });
    }, path);
  }

  /** Clicks the native menu item at this path of labels, such as 'Edit', 'Undo'. */
  function clickMenu(...labels: string[]) {
    return app.evaluate(({ Menu }, labels) => {
      let item: Electron.MenuItem | undefined;
      for (const label of labels) {
        const { items } = item?.submenu ?? Menu.getApplicationMenu()!;
        item = items.find((candidate) => candidate.label.replace(/^&/, '') === label);
        if (!item) throw new Error(`The menu has no "${label}".`);
      }
      item!.click();
    }, labels);
  }

  /** Opens data through the File menu. */
  async function openPath(path: string) {
    await stubDialogs(path);
    await clickMenu('File', 'Open Folder…');
  }

  if (size) await setSize(size);
  return {
    app,
    page,
    native: nativeWindow,
    home,
    errors,
    getStderr: () => stderrText,
    setSize,
    setColorScheme: (scheme: 'light' | 'dark') => page.emulateMedia({ colorScheme: scheme }),
    stubDialogs,
    clickMenu,
    openPath,
  };
}
