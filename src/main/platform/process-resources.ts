import { readdirSync } from 'node:fs';
import { constants, setPriority, totalmem } from 'node:os';

/** Lowers the scheduling priority of this process for the rest of its lifetime. */
export function lowerProcessPriority(): void {
  // Linux keeps a priority for each thread, which those started later inherit.
  const threadIds = process.platform === 'linux' ? readdirSync('/proc/self/task').map(Number) : [0];
  for (const threadId of threadIds) {
    try {
      setPriority(threadId, constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // The thread has ended, or its priority is lower already.
    }
  }
}

/**
 * Returns the minimum of the physical memory, the container's limit and OFFDIAG_MEMORY (given in
 * gigabytes), in bytes.
 */
export function getMemoryLimitBytes(): number {
  const limits = [
    totalmem(),
    process.constrainedMemory(),
    Number(process.env.OFFDIAG_MEMORY) * 1e9,
  ];
  return Math.min(...limits.filter((limit) => limit > 0));
}
