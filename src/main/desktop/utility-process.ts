import { utilityProcess, type UtilityProcess } from 'electron';
import { resolveBuiltFile } from '../platform/built-files';
import { getDecodingEnvironment } from '../compute/process';

/** Runs a built entry file in an Electron utility process. */
export function startUtilityProcess(entry: 'api' | 'compute'): UtilityProcess {
  return utilityProcess.fork(resolveBuiltFile(`${entry}.js`), [], {
    serviceName: `Offdiag ${entry}`,
    // The Node 24 of Electron 41 would warn at every start that node:sqlite is experimental.
    env: { ...getDecodingEnvironment(), ORT_DISABLE_TELEMETRY: '1', NODE_NO_WARNINGS: '1' },
  });
}

/** Sends SIGKILL. Electron's `kill` is graceful, so it could wait for a long native call. */
export function forceKill(child: UtilityProcess): void {
  if (child.pid === undefined) return void child.once('spawn', () => forceKill(child));
  try {
    process.kill(child.pid, 'SIGKILL');
  } catch {
    // The process has already exited, and its exit event is pending.
  }
}
