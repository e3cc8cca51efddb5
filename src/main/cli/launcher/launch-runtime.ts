import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** The path of Electron's executable, or the reason why no window can be opened. */
export type Runtime = { executable: string } | { reason: string };

const FIRST_BYTE_TIMEOUT_MS = 5000;
const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

/**
 * Locates Electron, and downloads it if necessary. Unlike `require('electron')`, it suppresses the
 * installer's output and times out if the network does not respond.
 */
export async function findRuntime(
  env: NodeJS.ProcessEnv = process.env,
  packageDirectory: string | null = findElectronPackage(),
): Promise<Runtime> {
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    return { reason: 'there is no display' };
  }
  if (!packageDirectory) return { reason: 'the package electron is not installed' };
  const overrideDirectory = env.ELECTRON_OVERRIDE_DIST_PATH;
  const getExecutablePath = (): string => {
    const nameFile = join(packageDirectory, 'path.txt');
    const name = existsSync(nameFile) ? readFileSync(nameFile, 'utf8') : 'electron';
    return join(overrideDirectory || join(packageDirectory, 'dist'), name);
  };
  if (existsSync(getExecutablePath())) return { executable: getExecutablePath() };
  if (overrideDirectory) return { reason: `there is no Electron in ${overrideDirectory}` };
  if (await downloadElectron(packageDirectory, env)) return { executable: getExecutablePath() };
  return { reason: 'Electron could not be downloaded' };
}

/**
 * Returns the directory of the `electron` package, or null if it is not installed. It is a peer
 * dependency, since electron-builder rejects a regular one, and npm can omit peer dependencies.
 */
function findElectronPackage(): string | null {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron'));
  } catch {
    return null;
  }
}

async function downloadElectron(
  packageDirectory: string,
  env: NodeJS.ProcessEnv,
): Promise<boolean> {
  // The installer reports no progress, so its temporary directory is checked for files.
  const temporaryDirectory = mkdtempSync(join(tmpdir(), 'offdiag-electron-'));
  const installer = spawn(process.execPath, [join(packageDirectory, 'install.js')], {
    env: { ...env, TMPDIR: temporaryDirectory, TEMP: temporaryDirectory, TMP: temporaryDirectory },
    stdio: 'ignore',
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  const firstByteTimer = setTimeout(() => {
    if (hasDownloadStarted(temporaryDirectory, packageDirectory))
      console.error('Downloading Electron. This happens once.');
    else installer.kill();
  }, FIRST_BYTE_TIMEOUT_MS);
  const [exitCode] = await once(installer, 'exit');
  clearTimeout(firstByteTimer);
  rmSync(temporaryDirectory, { recursive: true, force: true });
  return exitCode === 0;
}

function hasDownloadStarted(temporaryDirectory: string, packageDirectory: string): boolean {
  if (existsSync(join(packageDirectory, 'dist'))) return true;
  try {
    return readdirSync(temporaryDirectory, { recursive: true, withFileTypes: true }).some((entry) =>
      entry.isFile(),
    );
  } catch {
    // A directory was removed during the listing, so the installer is running.
    return true;
  }
}

/** Returns `--no-sandbox` for root only, since Chromium cannot run as root with its sandbox. */
export function getSandboxSwitches(): string[] {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}
