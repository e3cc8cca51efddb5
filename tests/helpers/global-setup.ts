import type { TestProject } from 'vitest/node';
import { findRuntime, type Runtime } from '../../src/main/cli/launcher/launch-runtime';

declare module 'vitest' {
  interface ProvidedContext {
    runtime: Runtime;
  }
}

/** Locates Electron once, so that test files do not race to download it. */
export default async function setup(project: TestProject) {
  project.provide('runtime', await findRuntime());
}
