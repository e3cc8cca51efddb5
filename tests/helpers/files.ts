import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, type TestContext } from 'vitest';

const tempRoot = mkdtempSync(join(tmpdir(), 'offdiag-test-'));
afterAll(() => rmSync(tempRoot, { recursive: true, force: true }));

/** Creates an empty directory that is removed after the test file. */
export function createTempDirectory() {
  return mkdtempSync(join(tempRoot, 'folder-'));
}

/** Skips the test unless `isAvailable` is truthy. Throws instead if OFFDIAG_NO_SKIPS is set. */
export function skipUnless(context: TestContext, isAvailable: unknown, reason: string) {
  if (isAvailable) return;
  if (process.env.OFFDIAG_NO_SKIPS) throw new Error(`This test may not be skipped: ${reason}`);
  context.skip(reason);
}

/** Resolves `path` under OFFDIAG_TEST_DATA, and skips the test if it does not exist. */
export function requireReferenceData(context: TestContext, path: string) {
  const root = process.env.OFFDIAG_TEST_DATA;
  skipUnless(context, root && existsSync(join(root, path)), `OFFDIAG_TEST_DATA has no ${path}`);
  return join(root!, path);
}
