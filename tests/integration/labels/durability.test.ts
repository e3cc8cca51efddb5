import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { build } from 'vite';
import { beforeAll, expect, test } from 'vitest';
import { getValue } from '@core/data/categorical-column';
import { toErrorResponse } from '@main/platform/error-response';
import { Random } from '@core/math/random';
import { Project } from '@main/project/project';
import { createCli } from '../../helpers/cli';
import { skipUnless, createTempDirectory } from '../../helpers/files';
import {
  applyTestEdit,
  createImageDirectory,
  getLabelsById,
  openTestProject,
} from '../../helpers/labels';

const IDS = Array.from({ length: 40 }, (_, key) => `${key}.png`);
const LABELER_PATH = resolve('out/tests/labeler.js');

// Bundled, since a hundred starts through a TypeScript loader would take minutes.
beforeAll(async () => {
  await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: { '@core': resolve('src/core'), '@main': resolve('src/main') } },
    ssr: { noExternal: true, external: ['sharp'] },
    build: { ssr: 'tests/integration/labels/labeler.ts', outDir: 'out/tests' },
  });
});

async function createClosedProject() {
  const project = await openTestProject(createImageDirectory(IDS));
  project.close();
  return project.directory;
}

/** Asserts that the project opens with the labeler's edits in order, and returns their count. */
function verifySavedEdits(projectDirectory: string) {
  const project = new Project(projectDirectory);
  const entryCount = project.labels.entries.length;
  const expected = IDS.map((): string | null => null);
  for (let editIndex = 0; editIndex < entryCount; editIndex++) {
    expected[editIndex % IDS.length] = `class ${editIndex % 7}`;
  }
  expect(Object.values(getLabelsById(project))).toEqual(expected);
  expect(project.database.prepare('PRAGMA integrity_check').get()).toEqual({
    integrity_check: 'ok',
  });
  project.close();
  return entryCount;
}

const countLines = (output: string) => output.split('\n').length - 1;

test('a project retains every acknowledged label after SIGKILL at 100 random times', async () => {
  const killRepeatedly = async (seed: number) => {
    const [projectDirectory, random] = [await createClosedProject(), new Random(seed)];
    for (let killCount = 0, savedCount = 0; killCount < 25; killCount++) {
      const labeler = spawn(process.execPath, [
        LABELER_PATH,
        projectDirectory,
        String(savedCount),
        'Infinity',
      ]);
      let output = '';
      labeler.stdout.on('data', (chunk) => (output += chunk));
      await once(labeler.stdout, 'data');
      await setTimeout(Math.abs(random.normal()) * 10);
      labeler.kill('SIGKILL');
      await once(labeler, 'close');
      const acknowledgedCount = savedCount + countLines(output);
      savedCount = verifySavedEdits(projectDirectory);
      // The edit that was under way may have been committed too.
      expect([acknowledgedCount, acknowledgedCount + 1]).toContain(savedCount);
    }
  };
  await Promise.all([1, 2, 3, 4].map(killRepeatedly));
}, 180_000);

test('a full database reports a disk-full error, keeps saved edits and accepts edits once it can grow', async () => {
  const project = await openTestProject(createImageDirectory(IDS));
  const { database } = project;
  const { page_count: pageCount } = database.prepare('PRAGMA page_count').get();
  database.exec(`PRAGMA max_page_count = ${pageCount}`);
  let savedCount = 0;
  const fillDatabase = async () => {
    for (; savedCount < 1000; savedCount++)
      applyTestEdit(project, { kind: 'label', items: [0], label: `${savedCount}` });
  };
  expect(await fillDatabase().catch(toErrorResponse)).toMatchObject({
    message: expect.stringMatching(/^The disk is full/),
  });
  expect(savedCount).toBeLessThan(1000);
  expect(project.labels.entries).toHaveLength(savedCount);
  expect(getValue(project.items.labels, 0)).toBe(`${savedCount - 1}`);
  database.exec('PRAGMA max_page_count = 1000');
  applyTestEdit(project, { kind: 'label', items: [0], label: 'later' });
  expect(getLabelsById(await openTestProject(project.directory))['0.png']).toBe('later');
});

test('a write that fails on the file size limit preserves every acknowledged edit', async (context) => {
  skipUnless(context, process.platform !== 'win32', 'it limits file sizes with ulimit');
  const projectDirectory = await createClosedProject();
  const ulimitArgs = ['-c', 'ulimit -f 200; exec "$@"', 'sh', process.execPath, LABELER_PATH];
  const { stdout, stderr } = spawnSync('sh', [...ulimitArgs, projectDirectory, '0', '5000'], {
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/disk.*full/);
  expect(countLines(stdout)).toBeGreaterThan(0);
  expect(verifySavedEdits(projectDirectory)).toBe(countLines(stdout));
});

test('concurrent edits from the app and the CLI are all saved', async () => {
  const [project, cli, csvDirectory] = [
    await openTestProject(createImageDirectory(IDS)),
    createCli(),
    createTempDirectory(),
  ];
  const imports = [1, 2, 3].map((key) => {
    writeFileSync(join(csvDirectory, `${key}.csv`), `id,label\n${key}.png,import ${key}\n`);
    return cli.runJson('label', project.directory, '--from', join(csvDirectory, `${key}.csv`));
  });
  let isRunning = true;
  const importsPromise = Promise.all(imports).finally(() => (isRunning = false));
  let editCount = 0;
  for (; isRunning; await setTimeout(2)) {
    applyTestEdit(project, { kind: 'label', items: [0], label: `app ${++editCount % 7}` });
  }
  await importsPromise;
  const expected = [`app ${editCount % 7}`, 'import 1', 'import 2', 'import 3'];
  for (const openedProject of [project, await openTestProject(project.directory)]) {
    expect(Object.values(getLabelsById(openedProject)).slice(0, 4)).toEqual(expected);
    expect(openedProject.labels.entries).toHaveLength(editCount + 3);
  }
});
