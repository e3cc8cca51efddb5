import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { validateExportFile } from '@main/project/destination';
import { createImageDirectory, openTestProject } from '../../helpers/labels';
import { RUN_ARGS } from '../../helpers/projects';
import { writeFiles } from '../../helpers/datasets';
import { createCli, readCsv } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { createTintedImages } from '../../helpers/tinted-images';
import { toWritablePath } from '../../helpers/paths';

test('--predictions replaces a file only with --force, and never writes to an input', async () => {
  const [cli, data] = [createCli(), writeFiles(createTintedImages(['a', 'b'], 8).files)];
  const newData = createImageDirectory(['x.png']);
  const file = join(writeFiles({ 'out.csv': 'existing content' }), 'out.csv');
  const commands = [
    ['run', data, ...RUN_ARGS],
    ['evaluate', data, '--scores', file],
    ['predict', data, newData],
  ];
  expect(await cli.runExpectingError(...commands[0], '--predictions', file)).toContain('--force');
  expect(readFileSync(file, 'utf8')).toBe('existing content');
  // The rejected command stored no run.
  expect(await cli.runJson(...commands[0], '--predictions', file, '--force')).toMatchObject({
    run: '1',
  });
  expect(readCsv(file)[0]).toHaveProperty('predicted');

  const existingFile = join(writeFiles({ 'out.csv': '' }), 'out.csv');
  const inputPaths = [join(data, 'new.csv'), file, join(newData, 'new.csv')];
  for (const [index, command] of commands.entries()) {
    expect(await cli.runExpectingError(...command, '--predictions', existingFile)).toContain(
      '--force',
    );
    expect(
      await cli.runExpectingError(...command, '--force', '--predictions', inputPaths[index]),
    ).toContain('inside the data');
  }
});

test.skipIf(process.platform === 'win32')(
  'checkExportFile rejects a path that resolves into the data through a symbolic link',
  async () => {
    const [data, linkedClassDirectory] = [
      createImageDirectory(['cat/1.png']),
      createImageDirectory(['2.png']),
    ];
    const [linkedFile, externalDirectory] = [
      join(createImageDirectory(['3.png']), '3.png'),
      createTempDirectory(),
    ];
    symlinkSync(linkedClassDirectory, join(data, 'dog'));
    symlinkSync(linkedFile, join(data, 'cat/3.png'));
    symlinkSync(join(data, 'cat'), join(externalDirectory, 'cats'));
    symlinkSync(join(data, 'cat/1.png'), join(externalDirectory, 'image.csv'));
    symlinkSync(join(data, 'missing.csv'), join(externalDirectory, 'dangling.csv'));
    const project = await openTestProject(data);
    for (const file of [
      join(data, 'dog/new.csv'),
      join(data, 'cat/3.png'),
      join(linkedClassDirectory, '2.png'),
      linkedFile,
      join(externalDirectory, 'cats/new.csv'),
      [externalDirectory, 'cats', '..', 'new.csv'].join(sep),
      join(externalDirectory, 'image.csv'),
    ]) {
      expect(
        () => validateExportFile(project, toWritablePath(file), { force: true }),
        file,
      ).toThrow('inside the data');
    }
    expect(() =>
      validateExportFile(project, toWritablePath(join(externalDirectory, 'dangling.csv')), {}),
    ).toThrow('--force');
    const logFile = join(project.directory, 'offdiag.sqlite-wal');
    expect(() => validateExportFile(project, toWritablePath(logFile), { force: true })).toThrow(
      'own files',
    );
    expect(() =>
      validateExportFile(project, toWritablePath(join(externalDirectory, 'new.csv')), {}),
    ).not.toThrow();
  },
);

test('export validates every output before it writes one', async () => {
  const [cli, data, directory] = [
    createCli(),
    createImageDirectory(['cat/1.png']),
    createTempDirectory(),
  ];
  const [file, classDirectory] = [join(directory, 'labels.csv'), join(directory, 'classes')];
  mkdirSync(classDirectory);
  writeFileSync(join(classDirectory, 'kept.txt'), '');
  const command = ['export', data, '--labels', file, '--force'];
  expect(await cli.runExpectingError(...command, '--folders', classDirectory)).toContain(
    'already exists',
  );
  expect(await cli.runExpectingError(...command, '--review', file, '--reviewer', 'Ann')).toContain(
    'two outputs',
  );
  expect(readdirSync(directory)).toEqual(['classes']);
});
