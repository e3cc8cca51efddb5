import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import type * as Ort from 'onnxruntime-node';
import { writeOnnx } from '@core/formats/onnx/onnx-writer';
import { getElementType, type Graph, type Tensor, type TensorData } from '@core/math/graph/graph';
import type { TensorBackend } from '@core/math/graph/tensor-backend';

const MAX_CACHED_SESSIONS = 24;
/**
 * Disables the quantization optimizer, which would repeat a graph's byte conversion for each
 * consumer.
 */
const BACKEND_SESSION_CONFIG = { disable_quant_qdq: '1' };

/**
 * Loads ONNX Runtime with telemetry disabled. No other module may load it, since it uploads
 * telemetry by default.
 */
export function loadOnnxRuntime(): typeof Ort {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return createRequire(import.meta.url)('#onnxruntime') as typeof Ort;
}

export function createSessionOptions(
  config: Record<string, string> = {},
): Ort.InferenceSession.SessionOptions {
  return {
    intraOpNumThreads: availableParallelism(),
    logSeverityLevel: 4,
    // Each session has its own threads, whose spin-waiting would compete with the next session's.
    extra: { session: { force_spinning_stop: '1', ...config } },
  };
}

export function createTensorBackend(): TensorBackend {
  const runtime = loadOnnxRuntime();
  const digests = new WeakMap<Graph, string>();
  const sessions = new LRUCache<string, Ort.InferenceSession>({
    max: MAX_CACHED_SESSIONS,
    dispose: (session) => void session.release(),
  });

  async function getSession(graph: Graph): Promise<Ort.InferenceSession> {
    const cachedSession = sessions.get(digests.get(graph) ?? '');
    if (cachedSession) return cachedSession;
    const model = writeOnnx(graph);
    const digest = createHash('sha1').update(model).digest('hex');
    digests.set(graph, digest);
    const session =
      sessions.get(digest) ??
      (await runtime.InferenceSession.create(model, createSessionOptions(BACKEND_SESSION_CONFIG)));
    sessions.set(digest, session);
    return session;
  }

  return {
    async run(graph, inputs) {
      const session = await getSession(graph);
      const feeds: Record<string, Ort.Tensor> = {};
      for (const [name, { data, shape }] of Object.entries(inputs)) {
        feeds[name] = new runtime.Tensor(getElementType(data), data, shape);
      }
      const outputs: Record<string, Tensor> = {};
      for (const [name, { data, dims }] of Object.entries(await session.run(feeds))) {
        outputs[name] = { data: data as TensorData, shape: dims };
      }
      return outputs;
    },
  };
}
