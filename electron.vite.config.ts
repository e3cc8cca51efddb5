import { resolve } from 'node:path';
import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'electron-vite';
import { copyRuntime } from './scripts/copy-runtime';

const alias = { '@core': resolve('src/core'), '@main': resolve('src/main') };
// The licences of the packages that are bundled travel with them.
const license = { fileName: 'licenses.md' };

export default defineConfig({
  main: {
    // The Node build of fflate declares `require`, as does the shim that electron-vite adds.
    resolve: { alias: { ...alias, fflate: 'fflate/browser' } },
    plugins: [copyRuntime()],
    build: {
      license,
      // The command line requires Node 26, but the oldest supported Electron, 41, embeds Node 24.
      target: 'node24',
      rolldownOptions: {
        input: {
          api: 'src/main/entries/api.ts',
          desktop: 'src/main/entries/desktop.ts',
          cli: 'src/main/entries/cli.ts',
          compute: 'src/main/entries/compute.ts',
          worker: 'src/main/entries/worker.ts',
        },
        // One flat folder, so that every chunk finds the entry files beside itself.
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      rolldownOptions: {
        input: { preload: 'src/main/desktop/preload.ts' },
        // A sandboxed preload script cannot be a module.
        output: { format: 'cjs', entryFileNames: '[name].cjs' },
      },
    },
  },
  renderer: {
    resolve: { alias },
    plugins: [vue()],
    build: {
      license,
      // The content policy allows no font from a data URL.
      assetsInlineLimit: 0,
    },
  },
});
