import { fork } from 'node:child_process';
import { resolveBuiltFile } from '../platform/built-files';
import { getDecodingEnvironment, type ComputeProcess } from './process';

/** Starts the compute process under plain Node. */
export function forkComputeProcess(
  entryPath: string = resolveBuiltFile('compute.js'),
): ComputeProcess {
  const child = fork(entryPath, {
    // On Linux, large arrays then use huge pages, as in NumPy, which makes their first access much
    // faster.
    env: { GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1', ...getDecodingEnvironment() },
    serialization: 'advanced',
    // Standard output is reserved for the command's result.
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  return {
    // A failed send means that the process has died, which `onExit` reports.
    post: (message) => child.send(message as object, () => {}),
    onMessage: (listener) => child.on('message', listener),
    onExit: (listener) => child.on('exit', listener).on('error', listener),
    kill: () => child.kill('SIGKILL'),
  };
}
