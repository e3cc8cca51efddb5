import type { Reporter } from 'vitest/node';

/** Prints each skipped test with its reason; the default reporter prints only a count. */
export const skipReporter: Reporter = {
  onTestRunEnd(modules) {
    for (const test of modules.flatMap((module) => [...module.children.allTests('skipped')])) {
      const result = test.result();
      if (result.state !== 'skipped' || !result.note) continue;
      console.log(`Skipped ${test.module.relativeModuleId} > ${test.fullName}: ${result.note}`);
    }
  },
};
