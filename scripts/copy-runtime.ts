import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE = 'node_modules/onnxruntime-node';
const COPY = 'out/onnxruntime';
const BINARIES = 'bin/napi-v6';

/**
 * Takes ONNX Runtime into the build, where `#onnxruntime` finds it. As a dependency it would download
 * CUDA during every user's install, which no setting of this package can prevent.
 */
export function copyRuntime(): Plugin {
  return {
    name: 'copy-runtime',
    writeBundle() {
      // A tarball may be installed anywhere. Any other build runs where it was made.
      const isForTarball = ['pack', 'publish'].includes(process.env.npm_command ?? '');
      const binaries = isForTarball ? BINARIES : join(BINARIES, process.platform, process.arch);
      rmSync(COPY, { recursive: true, force: true });
      // Some platforms have no binaries, and can still label.
      const parts = ['package.json', 'dist', binaries].filter((part) =>
        existsSync(join(PACKAGE, part)),
      );
      for (const part of parts) {
        cpSync(join(PACKAGE, part), join(COPY, part), { recursive: true });
      }
    },
  };
}
