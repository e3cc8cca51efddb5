import { existsSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyTestEdit, getLabelsById, openTestProject } from '../../helpers/labels';
import { writeFiles } from '../../helpers/datasets';
import { createCli } from '../../helpers/cli';
import { createTintedImages } from '../../helpers/tinted-images';
import { RUN_ARGS, snapshotDirectory, createPopulatedProject } from '../../helpers/projects';

test('project reports the total file size, and --clear-cache does not change predictions', async () => {
  const { cli, data, directory: projectDirectory } = await createPopulatedProject();
  const sizes = Object.keys(snapshotDirectory(projectDirectory)).map(
    (name) => statSync(join(projectDirectory, name)).size,
  );
  const { bytes } = await cli.runJson('project', data);
  expect(bytes.total).toBe(sizes.reduce((sum, size) => sum + size));
  expect(Math.min(...Object.values<number>(bytes))).toBeGreaterThan(0);
  expect(await cli.runJson('project')).toEqual({
    projects: [{ project: projectDirectory, data, bytes }],
  });

  const initialPredictions = await cli.runJson('predict', data, data);
  await cli.runJson('project', data, '--clear-cache');
  expect((await cli.runJson('project', data)).bytes).toMatchObject({ cache: 0, runs: bytes.runs });
  expect(await cli.runJson('predict', data, data)).toEqual(initialPredictions);
});

test('project --delete requires --yes, works without the data and removes all project files', async () => {
  const { cli, data, directory: projectDirectory } = await createPopulatedProject();
  await cli.runJson('audit', data);
  rmSync(data, { recursive: true });
  expect(await cli.runExpectingError('project', data, '--delete')).toContain('--yes');
  await cli.runJson('project', data, '--delete', '--yes');
  expect(existsSync(projectDirectory)).toBe(false);
  expect(snapshotDirectory(cli.home)).toEqual({});
  expect(await cli.runExpectingError('project', data)).toContain('has no project');
});

test('project --delete removes only Offdiag’s files from a user-supplied directory', async () => {
  const projectDirectory = writeFiles({
    'notes.txt': 'mine',
    'offdiag.sqlite.mine': 'mine',
    'cache/images/small/1.png': 'mine',
    'runs/detect/model.cbor': 'mine',
    'runs/0b8f1c1e-7c55-4b7e-9a51-3a1f0d6f2a10/weights.pt': 'mine',
    'backups/labels-2024-01.sqlite': 'mine',
  });
  const linkTarget = writeFiles({ 'kept.txt': 'mine' });
  const initialSnapshots = [projectDirectory, linkTarget].map(snapshotDirectory);
  const { cli, data } = await createPopulatedProject('--project', projectDirectory);
  const dataSnapshot = snapshotDirectory(data);
  symlinkSync(linkTarget, join(projectDirectory, 'offdiag-cache', 'link'), 'junction');
  expect(
    await cli.runExpectingError(
      'project',
      'sample:iris',
      '--project',
      projectDirectory,
      '--delete',
      '--yes',
    ),
  ).toContain('other data');
  await cli.runJson('project', data, '--project', projectDirectory, '--delete', '--yes');
  expect([projectDirectory, linkTarget, data].map(snapshotDirectory)).toEqual([
    ...initialSnapshots,
    dataSnapshot,
  ]);
  expect(readdirSync(join(projectDirectory, 'runs'))).toHaveLength(2);
});

test('creating and deleting a project in the data directory leaves the data unchanged', async () => {
  const [cli, data] = [createCli(), writeFiles(createTintedImages(['cache', 'runs'], 10).files)];
  const initialSnapshot = snapshotDirectory(data);
  await cli.runJson('run', data, '--project', data, ...RUN_ARGS);
  expect(await cli.runJson('info', data)).toMatchObject({ items: 20, skipped: [] });
  await cli.runJson('project', data, '--delete', '--yes');
  expect(snapshotDirectory(data)).toEqual(initialSnapshot);
});

test('a project open in another process allows --clear-cache and rejects --delete', async () => {
  const { cli, directory: projectDirectory } = await createPopulatedProject();
  const project = await openTestProject(projectDirectory);
  expect(await cli.runExpectingError('project', projectDirectory, '--delete', '--yes')).toContain(
    'is open in another',
  );
  await cli.runJson('project', projectDirectory, '--clear-cache');
  applyTestEdit(project, { kind: 'label', items: [1], label: 'c' });
  expect(getLabelsById(project)).toMatchObject({ 'a/0.png': 'b', 'a/1.png': 'c' });
  expect(project.runs.getScores(1).keys).toHaveLength(20);
  project.close();
  await cli.runJson('project', projectDirectory, '--delete', '--yes');
});
