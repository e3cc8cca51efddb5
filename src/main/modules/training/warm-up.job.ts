import { GraphBuilder } from '@core/math/graph/graph';
import { task, type ImageBatch } from '../../datasets/images/read-images.task';
import type { JobHost } from '../../compute/protocol';

const EMPTY_BATCH: ImageBatch = {
  jobs: [],
  shape: { width: 1, height: 1, channels: 1 },
  target: new Uint8Array(),
  packDirectory: null,
};

/** Loads the training code, the workers and ONNX Runtime while the dataset is being scanned. */
export async function job(_input: null, host: JobHost): Promise<void> {
  const { backend, workers } = host.createContext(0);
  await Promise.all([import('./copy-groups.job'), import('./train.job')]);
  await workers.map(task, new Array<ImageBatch>(workers.threadCount).fill(EMPTY_BATCH));
  const builder = new GraphBuilder();
  builder.output('one', 'float32', builder.scalar(1));
  await backend.run(builder.graph, {});
}

declare module '../../compute/protocol' {
  interface JobRegistry {
    'warm-up': typeof job;
  }
}
