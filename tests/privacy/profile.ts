import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createTempDirectory } from '../helpers/files';

/**
 * Creates an empty user profile. No other environment variable is inherited: those that indicate
 * CI, or that disable telemetry for the other tests, would mask the product's default behavior.
 */
export function createEmptyProfile() {
  const [home, tempDirectory] = [createTempDirectory(), createTempDirectory()];
  const bus = join(tempDirectory, 'no-bus');
  const { PATH, DISPLAY, XAUTHORITY = join(homedir(), '.Xauthority') } = process.env;
  const env: NodeJS.ProcessEnv = {
    ...{ PATH, DISPLAY, XAUTHORITY, HOME: home, TMPDIR: tempDirectory },
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus}`,
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${bus}`,
  };
  const display = `/tmp/.X11-unix/X${/:(\d+)/.exec(DISPLAY!)![1]}`;
  return { env, home, tempDirectory, bus, display, dataHome: join(home, 'offdiag') };
}

export function listDescendants(directory: string) {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((name) =>
    join(directory, name),
  );
}

/**
 * Returns the mode, mtime, ctime and hash of every path in `directories`. Reads change none of
 * these.
 */
export function snapshotDirectories(directories: string[]) {
  const paths = directories.flatMap((directory) => [directory, ...listDescendants(directory)]);
  return paths.sort().map((path) => {
    const stats = lstatSync(path, { bigint: true });
    const hash = stats.isFile() ? createHash('sha1').update(readFileSync(path)).digest('hex') : '';
    return [path, stats.mode, stats.mtimeNs, stats.ctimeNs, hash].join(' ');
  });
}

export function findNonPrivatePaths(paths: string[]) {
  return paths.filter((path) => lstatSync(path).mode & 0o077);
}
