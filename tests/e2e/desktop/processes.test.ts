import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi, type TestContext } from 'vitest';
import type { JobStatus, ProjectView, RunDetail } from '@core/contracts/types';
import { requireReferenceData, createTempDirectory } from '../../helpers/files';
import { isRunning } from '../../helpers/processes';
import { openWindow, type AppWindow } from '../../helpers/window';
import {
  callApi,
  importInWindow,
  waitForJob,
  runJob,
  loadThumbnails,
  POLL_OPTIONS,
  trainInWindow,
} from '../../helpers/window-api';

const SLOW_RUN_CONFIG = { features: 'pixels', model: 'logistic:c=1e5', split: 'kfold:20' };
const FAST_RUN_CONFIG = { features: 'pixels', model: 'logistic', classes: '0/1' };

function listProcesses({ app }: AppWindow) {
  return app.evaluate(({ app }) => app.getAppMetrics());
}

async function findPids(window: AppWindow, name: 'api' | 'compute') {
  const processes = await listProcesses(window);
  return processes.filter((entry) => entry.name === `Offdiag ${name}`).map(({ pid }) => pid);
}

function expectExited(pids: number[]) {
  expect(pids).not.toEqual([]);
  return expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
}

/** Opens a window and waits until a long training job on MNIST reports progress. */
async function openTrainingWindow(context: TestContext) {
  const window = await openWindow(context);
  const { page } = window;
  const project = await importInWindow(page, 'sample:mnist');
  const job = await callApi<JobStatus>(page, `${project}/runs`, { runConfig: SLOW_RUN_CONFIG });
  const getLossCount = async () => (await callApi<JobStatus>(page, `jobs/${job.id}`)).losses.length;
  await expect.poll(getLossCount, POLL_OPTIONS).toBeGreaterThan(0);

  async function expectTrainingSucceeds() {
    expect(await callApi(page, `${project}/runs`)).toEqual([]);
    const run = (await trainInWindow(page, project, FAST_RUN_CONFIG)) as RunDetail;
    expect(run.errorCount).toBe(1);
  }

  return {
    ...window,
    project,
    job,
    computePids: await findPids(window, 'compute'),
    expectTrainingSucceeds,
  };
}

test('the API serves requests during training and after the job is canceled', async (context) => {
  const { page, project, job, computePids, errors, expectTrainingSucceeds } =
    await openTrainingWindow(context);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const keys = Array.from({ length: 40 }, (_, index) => 35_000 + index);
  expect(await loadThumbnails(page, project, keys, 28)).toEqual(Array(40).fill(28));
  expect((await callApi<JobStatus>(page, `jobs/${job.id}`)).state).toBe('running');

  expect((await callApi<JobStatus>(page, `jobs/${job.id}/cancel`, {})).state).toBe('cancelled');
  await expectExited(computePids);
  await expectTrainingSucceeds();
  expect(errors).toEqual([]);
});

test('killing the compute process fails its job, and later jobs succeed', async (context) => {
  const { page, job, computePids, expectTrainingSucceeds } = await openTrainingWindow(context);
  for (const pid of computePids) process.kill(pid, 'SIGKILL');
  expect((await waitForJob(page, job)).failure?.message).toContain('stopped unexpectedly');
  await expectTrainingSucceeds();
});

test('killing the API process terminates its compute process, and the API restarts', async (context) => {
  const window = await openTrainingWindow(context);
  process.kill((await findPids(window, 'api'))[0], 'SIGKILL');
  await expectExited(window.computePids);
  expect((await callApi(window.page, `jobs/${window.job.id}`)).message).toContain('interrupted');
  await window.expectTrainingSucceeds();
});

test.for(['quit', 'crash'])('all app processes exit after a %s', async (exitMode, context) => {
  const window = await openTrainingWindow(context);
  const processes = await listProcesses(window);
  if (exitMode === 'quit')
    await window.native.evaluate((native) => void setImmediate(() => native.close()));
  else process.kill(processes.find(({ type }) => type === 'Browser')!.pid, 'SIGKILL');
  await expectExited(processes.map(({ pid }) => pid));
});

test('the Open Recent menu lists and opens an imported project', async (context) => {
  const { page, clickMenu } = await openWindow(context);
  const { name, id } = await callApi<ProjectView>(page, await importInWindow(page, 'sample:mnist'));
  await page.reload();
  await vi.waitFor(() => clickMenu('File', 'Open Recent', name), POLL_OPTIONS);
  await page.waitForURL(new RegExp(`#/project/${id}`));
});

test('repeated rescans and training on photos cause no GLib errors or memory growth', async (context) => {
  const isSampledPath = (path: string) => !/[1-9]\.jpg$/.test(path);
  const photoDirectory = join(createTempDirectory(), 'photos');
  cpSync(requireReferenceData(context, 'photos/trashnet'), photoDirectory, {
    recursive: true,
    filter: isSampledPath,
  });
  const window = await openWindow(context);
  const { page } = window;
  const project = await importInWindow(page, photoDirectory);
  const { itemCount, classes } = await callApi<ProjectView>(page, project);
  const files = readdirSync(photoDirectory, { recursive: true, encoding: 'utf8' });
  const keys = [...Array(itemCount).keys()];

  const memoryUsageMb: number[] = [];
  for (let iteration = 1; iteration <= 5; iteration++) {
    // A new modification time forces each file to be decoded again.
    for (const file of files) utimesSync(join(photoDirectory, file), iteration, iteration);
    await runJob(page, `${project}/rescan`, {});
    await loadThumbnails(page, project, keys, 96);
    const run = await trainInWindow(page, project, {
      features: 'gray',
      model: 'logistic',
      split: 'holdout:0.3',
    });
    expect(run.accuracy).toBeGreaterThan(1 / classes.length);
    const appProcesses = (await listProcesses(window)).filter(({ name }) =>
      name?.startsWith('Offdiag'),
    );
    memoryUsageMb.push(
      appProcesses.reduce((sum, { memory }) => sum + memory.workingSetSize / 1024, 0),
    );
  }

  expect(window.getStderr()).not.toMatch(/GLib/i);
  expect(memoryUsageMb.at(-1)).toBeLessThan(memoryUsageMb[1] * 1.15);
});
