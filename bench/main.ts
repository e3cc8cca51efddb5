import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { removeTempDirectories } from './support/temp-directory';

// npm run bench [SUITE [WORD…]]: runs one suite, filtered to the rows that match every word.
const [requestedSuite, ...filters] = process.argv.slice(2);
const suites = readdirSync(new URL('suites', import.meta.url)).map((file) =>
  file.replace(/\.ts$/, ''),
);
if (requestedSuite && !suites.includes(requestedSuite))
  throw new Error(`Unknown suite "${requestedSuite}". Expected one of ${suites.join(', ')}.`);

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
try {
  for (const suite of requestedSuite ? [requestedSuite] : suites) {
    console.log(`\n## ${suite}\n`);
    const { run } = (await import(`./suites/${suite}.ts`)) as {
      run(filters: string[]): Promise<void>;
    };
    await run(filters);
  }
} finally {
  removeTempDirectories();
}
