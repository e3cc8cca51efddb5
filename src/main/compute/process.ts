import { availableParallelism } from 'node:os';

/** A handle to a running compute process. Messages are structured clones. */
export interface ComputeProcess {
  post(message: unknown): void;
  onMessage(listener: (message: unknown) => void): void;
  onExit(listener: () => void): void;
  /** Terminates the process immediately, even during a native call. */
  kill(): void;
}

/** Injected, because on the desktop only Electron's main process can start a utility process. */
export type StartProcess = () => ComputeProcess;

/**
 * Returns the environment for a process that decodes images. sharp runs on libuv's thread pool,
 * which has four threads by default.
 */
export function getDecodingEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, UV_THREADPOOL_SIZE: String(Math.max(4, availableParallelism() + 1)) };
}
