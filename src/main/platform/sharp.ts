import { createRequire, registerHooks, type ModuleHooks } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { default as sharpModule, Sharp, SharpOptions } from 'sharp';

type CreateSharp = (input: Uint8Array, options?: SharpOptions) => Sharp;

const BYTES_PER_COLLECTION = 2 ** 27;
/** The estimated garbage from decoding one image, excluding the copy of its input. */
const ESTIMATED_BYTES_PER_IMAGE = 2 ** 20;

let cachedSharp: CreateSharp | undefined;

/** Loads and configures sharp once. No other module may load it. */
export function loadSharp(): CreateSharp {
  return (cachedSharp ??= initializeSharp());
}

function initializeSharp(): CreateSharp {
  const hasGlibConflict = process.platform === 'linux' && 'electron' in process.versions;
  const hooks = hasGlibConflict ? registerWasmRedirect() : null;
  let sharp: typeof sharpModule;
  try {
    // The CommonJS build loads in little more than half the time of the ES module build.
    sharp = createRequire(import.meta.url)('sharp') as typeof sharpModule;
  } finally {
    hooks?.deregister();
  }
  // No image is decoded twice, and images are decoded concurrently with one thread each.
  sharp.cache(false);
  sharp.concurrency(1);
  return hasGlibConflict ? withPeriodicGc(sharp) : sharp;
}

/**
 * Wraps sharp to force periodic garbage collection. The wasm build frees its buffers only in a full
 * collection, and V8 does not track their size.
 */
function withPeriodicGc(sharp: CreateSharp): CreateSharp {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc') as () => void;
  let allocatedBytes = 0;
  return (input, options) => {
    allocatedBytes += ESTIMATED_BYTES_PER_IMAGE + input.length;
    if (allocatedBytes >= BYTES_PER_COLLECTION) {
      allocatedBytes = 0;
      collectGarbage();
    }
    return sharp(input, options);
  };
}

/**
 * Redirects sharp to its wasm build. The native build's GLib conflicts with Electron's, which
 * floods the log and leaks memory.
 */
function registerWasmRedirect(): ModuleHooks {
  return registerHooks({
    resolve: (name, context, next) =>
      next(
        name.replace(/^@img\/sharp-linux[\w-]+(?=\/sharp\.node$)/, '@img/sharp-wasm32'),
        context,
      ),
  });
}
