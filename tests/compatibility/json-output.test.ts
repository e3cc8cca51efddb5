import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli } from '../helpers/cli';
import { encodeNpy, writeFiles } from '../helpers/datasets';
import { createTempDirectory } from '../helpers/files';
import { createChannelMeansModel } from '../helpers/onnx';
import { createTintedImages } from '../helpers/tinted-images';
import { startCommand } from '../helpers/background-command';
import EXPECTED_KEYS from './json-output-keys.json';

// EXPECTED_KEYS holds the public keys of --json. A key may be added, but never renamed or removed.

/** Lists the path of every leaf, sorted. The elements of an array share the path `name[]`. */
function listKeyPaths(value: unknown, path = ''): string[] {
  if (typeof value !== 'object' || value === null) return [path];
  const paths = Array.isArray(value)
    ? value.flatMap((element) => listKeyPaths(element, `${path}[]`))
    : Object.entries(value).flatMap(([key, child]) => listKeyPaths(child, `${path}.${key}`));
  return paths.length > 0 ? [...new Set(paths)].sort() : [path];
}

function createKeyChecker() {
  const cli = createCli();
  /** Compares the keys of one command's output with the expected keys under `title`. */
  async function expectKeys(title: keyof typeof EXPECTED_KEYS, ...args: string[]) {
    const output = await cli.runJson(...args);
    expect.soft(listKeyPaths(output), title).toEqual(EXPECTED_KEYS[title]);
    return output;
  }
  return { cli, expectKeys };
}

/** Writes 60 rows. At site z every label is the opposite of what x implies. */
function writeTable() {
  const rows = Array.from({ length: 60 }, (_, index) => {
    const site = index < 12 ? 'z' : 'y';
    const label = (index % 2 === 0) === (site === 'z') ? 'a' : 'b';
    return `r${index},${(index % 2) * 100 + index},${site},p${index % 6},${label}`;
  });
  const content = ['id,x,site,patient,label', ...rows].join('\n');
  return join(writeFiles({ 'data.csv': content }), 'data.csv');
}

test('--json has the expected keys for run, compare and predict', async () => {
  const { cli, expectKeys } = createKeyChecker();
  const dataPath = writeTable();
  await expectKeys('run', 'run', 'sample:iris', '--model=logistic', '--split=kfold:2');
  await expectKeys(
    'run with every option',
    ...['run', dataPath, '--model=logistic', '--strategy=ovr', '--split=kfold:2', '--label=label'],
    ...['--group=none', '--where=site=y,z', '--train-where=site=y,z', '--classes=a/b'],
    ...['--threshold=0.4', '--positive=b', '--seed=1', '--features=columns'],
  );
  await expectKeys('predict', 'predict', dataPath, dataPath);
  await expectKeys('sweep', 'run', dataPath, '--model=knn', '--sweep=k=1,3');
  await cli.runJson('run', dataPath, '--model=knn', '--split=kfold:2', '--group=none');
  await expectKeys('compare', 'compare', dataPath, '1', '2');

  const labelFile = join(writeFiles({ 'labels.csv': 'id,label\nr0,b\nr1,a' }), 'labels.csv');
  await cli.runJson('label', dataPath, '--from', labelFile);
  await expectKeys(
    'run after edits',
    'run',
    dataPath,
    '--model=knn',
    '--split=kfold:2',
    '--group=none',
  );
});

test('--json has the expected keys for evaluate and slices', async () => {
  const { expectKeys } = createKeyChecker();
  const dataPath = writeTable();
  const rows = Array.from({ length: 60 }, (_, index) =>
    index % 2 === 0 ? `r${index},b,0.2,0.8` : `r${index},a,0.8,0.2`,
  );
  const content = ['key,truth,a,b', ...rows, 'unknown,a,0.5,0.5'].join('\n');
  const scoresPath = join(writeFiles({ 'scores.csv': content }), 'scores.csv');
  await expectKeys(
    'evaluate',
    ...['evaluate', dataPath, '--scores', scoresPath, '--id-column=key', '--truth-column=truth'],
    ...['--predicted-column=none', '--confidence-column=none', '--scale=probabilities'],
    ...['--columns=a,b', '--positive=b', '--order=sorted', '--group=none'],
  );
  await expectKeys('slices', 'slices', dataPath);
  await expectKeys('info of a table', 'info', dataPath);
});

test('--json has the expected keys for the commands on images', async () => {
  const { expectKeys } = createKeyChecker();
  const { files } = createTintedImages(['red', 'green', 'blue'], 6);
  const [[firstId, firstImage], [secondId]] = Object.entries(files);
  const dataPath = writeFiles({ ...files, 'red/copy.png': firstImage, 'red/broken.png': 'text' });
  const directory = writeFiles({ 'model.onnx': createChannelMeansModel() });
  await expectKeys('audit', 'audit', dataPath);
  renameSync(join(dataPath, secondId), join(dataPath, `${firstId}.moved.png`));
  await expectKeys('info of images', 'info', dataPath);
  await expectKeys(
    'evaluate --onnx',
    ...['evaluate', dataPath, '--onnx', join(directory, 'model.onnx'), '--columns=red,green,blue'],
    '--size=6',
  );
  await expectKeys(
    'all models',
    'run',
    dataPath,
    '--all-models',
    '--features=pixels',
    '--split=holdout:0.3',
  );
  await expectKeys('predict images', 'predict', dataPath, dataPath, '--run=3');
  const outputs = ['labels', 'folders', 'onnx', 'report', 'review'];
  await expectKeys(
    'export',
    ...['export', dataPath, '--run=3', '--reviewer=Ada'],
    ...outputs.map((name) => `--${name}=${join(directory, name)}`),
  );
});

test('--json has the expected keys for a run on imbalanced classes', async () => {
  const { expectKeys } = createKeyChecker();
  const pixels = Uint16Array.from({ length: 20 * 64 }, (_, index) => (index * 7919) % 4000);
  const labels = Uint8Array.from({ length: 20 }, (_, index) => Number(index < 4));
  const dataPath = writeFiles({
    'images.npy': encodeNpy('<u2', [20, 8, 8], pixels),
    'labels.npy': encodeNpy('|u1', [20], labels),
  });
  await expectKeys(
    'run on imbalanced classes',
    'run',
    dataPath,
    '--features=pixels',
    '--split=kfold:2',
  );
});

test('--json has the expected keys for label, merge, project, allow and serve', async (context) => {
  const { cli, expectKeys } = createKeyChecker();
  const [dataPath, colleagueDataPath] = [writeTable(), writeTable()];
  const [labelFile, reviewFile] = ['labels.csv', 'review.json'].map((name) =>
    join(createTempDirectory(), name),
  );
  writeFileSync(labelFile, 'id,label\nr0,c\nr0,c\nr1,a\nr1,c\nunknown,a');
  await expectKeys('label', 'label', dataPath, '--from', labelFile);
  writeFileSync(labelFile, 'id,label\nr0,d');
  await cli.runJson('label', colleagueDataPath, '--from', labelFile);
  await cli.runJson('export', colleagueDataPath, '--review', reviewFile, '--reviewer=Ada');
  await expectKeys('merge', 'merge', dataPath, reviewFile);
  await expectKeys('label --undo', 'label', dataPath, '--undo');

  await expectKeys('project list', 'project');
  const { project } = await expectKeys('project', 'project', dataPath);
  await expectKeys('project --clear-cache', 'project', dataPath, '--clear-cache');
  writeFileSync(join(project, 'offdiag.sqlite'), 'not a database');
  await expectKeys('project --restore', 'project', dataPath, '--restore');
  await expectKeys('project --delete', 'project', dataPath, '--delete', '--yes');
  await expectKeys('allow', 'allow', dataPath);
  const { line } = await startCommand(context, ['serve', '--json']);
  expect(listKeyPaths(JSON.parse(line))).toEqual(['.url']);
});
