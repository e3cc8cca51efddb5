import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importLabelFile, previewLabelFile } from '@main/modules/labels/label-import';
import type { LabelImportOptions } from '@main/modules/labels/label-import';
import { writeFiles } from '../../helpers/datasets';
import { createCli, readCsv } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { createTintedImages } from '../../helpers/tinted-images';
import {
  applyTestEdit,
  createImageDirectory,
  getLabelsById,
  openTestProject,
} from '../../helpers/labels';

const IDS = ['cat/1.png', 'cat/2.png', 'dog/3.png', 'dog/4.png'];
const ORIGINAL_LABELS = ['cat', 'cat', 'dog', 'dog'];

function writeCsvFile(text: string) {
  return join(writeFiles({ 'labels.csv': text }), 'labels.csv');
}

async function importText(text: string, options?: LabelImportOptions) {
  const project = await openTestProject(createImageDirectory(IDS));
  await importLabelFile(project, 'labels.csv', Buffer.from(text), options);
  return Object.values(getLabelsById(project));
}

test('an empty cell clears a label only with --clear-empty, and --dry-run applies nothing', async () => {
  const [cli, data] = [createCli(), createImageDirectory(IDS)];
  const file = writeCsvFile('id,label\n1.png,\n2.png,owl\n3.png,NA\n4.png, \n9.png,cat\n');
  const runLabel = (...options: string[]) => cli.runJson('label', data, '--from', file, ...options);
  expect(await runLabel('--dry-run', '--clear-empty')).toMatchObject({
    dryRun: true,
    newClasses: ['owl'],
    unmatched: [{ row: 6, id: '9.png' }],
    transitions: [
      { from: 'dog', to: null, ids: ['dog/3.png', 'dog/4.png'] },
      { from: 'cat', to: null, ids: ['cat/1.png'] },
      { from: 'cat', to: 'owl', ids: ['cat/2.png'] },
    ],
  });
  expect(await runLabel()).toMatchObject({ dryRun: false, changed: 1, cleared: 0, empty: 3 });
  expect(await runLabel('--clear-empty')).toMatchObject({ changed: 0, cleared: 3 });
  expect((await cli.runJson('info', data)).labeled).toBe(1);
});

test('an empty row does not conflict with a filled row of the same item', async () => {
  expect(await importText('id,label\n1.png,\n1.png,dog\n')).toEqual(['dog', 'cat', 'dog', 'dog']);
});

test.for([
  ['notes', 'filename,notes\n1.png,blurry\n2.png,blurry\n3.png,\n'],
  ['comments that name classes', 'filename,Comment\n1.png,dog\n3.png,cat\n'],
  ['an unknown name', 'Datei,Bemerkung\n1.png,unscharf\n2.png,dunkel\n'],
  ['numbers', 'id,width\n1.png,640\n2.png,640\n'],
  ['coordinates', 'id,x,y\n1.png,0.5,1\n2.png,0.1,2\n'],
  ['predictions', 'id,predicted\n1.png,dog\n3.png,cat\n'],
  ['headerless text', '1.png,too dark\n2.png,check this one\n3.png,seen twice\n'],
])('a column of %s is not read as labels', async ([, text]) => {
  await expect(importText(text)).rejects.toThrow('--label-column');
});

test('a column of any name is read as labels if it contains the classes or is requested', async () => {
  expect((await importText('file,animal\n1.png,dog\n'))[0]).toBe('dog');
  const text = 'file,label,second opinion\n1.png,dog,owl\n';
  expect((await importText(text, { labelColumn: 'Second Opinion' }))[0]).toBe('owl');
  await expect(importText(text, { labelColumn: 'third' })).rejects.toThrow('no column "third"');
});

test('the row of a deleted file does not label another file of the same name', async () => {
  const [cli, data] = [createCli(), createImageDirectory(['cat/1.png', 'cat/2.png', 'dog/1.png'])];
  await cli.runJson('info', data);
  rmSync(join(data, 'cat/1.png'));
  const file = writeCsvFile('id,label\ncat/1.png,cat\ncat/2.png,cat\n');
  expect(await cli.runJson('label', data, '--from', file)).toMatchObject({
    changed: 0,
    unmatched: [{ id: 'cat/1.png' }],
  });
});

test('label import matches classes despite letter case, a trailing period or full-width letters', async () => {
  const text = 'id,label\n1.png,Dog\n2.png,dog.\n3.png,ｃａｔ\n4.png,Owl\n';
  expect(await importText(text)).toEqual(['dog', 'dog', 'cat', 'Owl']);
});

test('label import rejects a stale preview digest and accepts a current one', async () => {
  const project = await openTestProject(createImageDirectory(IDS));
  const file = ['labels.csv', Buffer.from('id,label\n1.png,dog\n2.png,cat\n')] as const;
  const preview = await previewLabelFile(project, ...file, {});
  expect(Object.values(getLabelsById(project))).toEqual(ORIGINAL_LABELS);
  const options = { expectedDigest: preview.report ? preview.digest : '' };
  applyTestEdit(project, { kind: 'label', items: [1], label: 'owl' });
  await expect(importLabelFile(project, ...file, options)).rejects.toThrow('nothing was applied');
  applyTestEdit(project, { kind: 'label', items: [1], label: 'cat' });
  expect(await importLabelFile(project, ...file, options)).toMatchObject({ changedCount: 1 });
});

test('predictions files change labels only through a requested column', async () => {
  const [cli, data] = [createCli(), writeFiles(createTintedImages(['a', 'b', 'c'], 8).files)];
  const file = join(createTempDirectory(), 'predictions.csv');
  const outputArguments = ['--predictions', file, '--force'];
  const runArguments = ['run', data, '--features', 'pixels', '--model', 'gda', ...outputArguments];
  const labelArguments = ['label', data, '--from', file];

  await cli.runJson(...runArguments, '--classes', 'a,b/c');
  expect(await cli.runExpectingError(...labelArguments)).toMatch(
    /predictions file.*--label-column/,
  );

  await cli.runJson(...runArguments);
  expect(await cli.runJson(...labelArguments)).toMatchObject({ changed: 0, cleared: 0 });
  const [{ id }] = readCsv(file);
  const correctionFile = writeCsvFile(`id,label\n${id},corrected\n`);
  await cli.runJson('label', data, '--from', correctionFile);
  expect(await cli.runExpectingError(...labelArguments)).toContain('would change 1 label');

  writeFileSync(file, `id,label,predicted,a,b\n${id},,b,0.1,0.9\n`);
  expect(await cli.runJson(...labelArguments)).toMatchObject({ changed: 0, cleared: 0 });
  expect(await cli.runExpectingError(...labelArguments, '--clear-empty')).toContain(
    'predictions file',
  );
  expect(await cli.runJson(...labelArguments, '--label-column', 'predicted')).toMatchObject({
    transitions: [{ from: 'corrected', to: 'b', ids: [id] }],
  });
});
