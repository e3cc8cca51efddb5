import { parentPort, type MessagePort } from 'node:worker_threads';
import type { Task } from '@core/math/context';
import { drainTaskQueue, type TaskBatch } from '../compute/task-batch';

const taskLoaders = import.meta.glob<Task<unknown, unknown>>('../../{core,main}/**/*.task.ts', {
  import: 'task',
});

parentPort?.on('message', async ({ batch, port }: { batch: TaskBatch; port: MessagePort }) => {
  const files = Object.keys(taskLoaders).filter((path) =>
    path.endsWith(`/${batch.taskName}.task.ts`),
  );
  if (files.length !== 1)
    throw new Error(`There must be exactly one file ${batch.taskName}.task.ts.`);
  await drainTaskQueue(await taskLoaders[files[0]](), batch, (result) => port.postMessage(result));
  port.close();
});
