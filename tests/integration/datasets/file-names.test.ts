import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCli, readCsv } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { createImageFiles, writeFiles } from '../../helpers/datasets';

test('label and export preserve special characters and keep files of the same name distinct', async () => {
  const specialName = "cafe\u0301 #%20&$(x);'.png";
  const [cli, data, outputDirectory] = [
    createCli(),
    writeFiles(createImageFiles([`a/${specialName}`, 'a/1.png', 'b/1.png'])),
    createTempDirectory(),
  ];
  const labelDirectory = writeFiles({ 'labels.csv': `id,label\na/${specialName},b\na/1.png,b\n` });
  await cli.runJson('label', data, '--from', join(labelDirectory, 'labels.csv'));
  await cli.runJson('export', data, '--labels', join(outputDirectory, 'labels.csv'));
  expect(readCsv(join(outputDirectory, 'labels.csv')).map(({ id, label }) => [id, label])).toEqual([
    ['a/1.png', 'b'],
    [`a/${specialName.normalize()}`, 'b'],
    ['b/1.png', 'b'],
  ]);
  await cli.runJson('export', data, '--folders', join(outputDirectory, 'folders'));
  const files = readdirSync(join(outputDirectory, 'folders/b')).map((name) => name.normalize());
  expect(files).toHaveLength(3);
  expect(files).toContain(specialName.normalize());
});
