import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'offdiag-bench-'));

/** Creates an empty directory that is removed when the benchmarks end. */
export function createTempDirectory(): string {
  return mkdtempSync(join(root, 'directory-'));
}

export function removeTempDirectories(): void {
  rmSync(root, { recursive: true, force: true });
}
