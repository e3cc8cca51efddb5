import { resolve } from 'node:path';
import { build } from 'vite';

/** Bundles the worker threads' entry alone, so that tests that call core code need no build of the app. */
export default async function setup() {
  await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: { '@core': resolve('src/core'), '@main': resolve('src/main') } },
    build: { ssr: 'src/main/entries/worker.ts', outDir: 'out/test-worker' },
  });
}
