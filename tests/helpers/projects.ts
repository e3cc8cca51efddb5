import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { writeFiles } from './datasets';
import { createCli } from './cli';
import { createTintedImages } from './tinted-images';

export const RUN_ARGS = ['--features', 'pixels', '--model', 'logistic'];

/** Creates an image project with one label edit and one run, through the CLI. */
export async function createPopulatedProject(...options: string[]) {
  const [cli, data] = [createCli(), writeFiles(createTintedImages(['a', 'b'], 10).files)];
  const labelFile = join(writeFiles({ 'labels.csv': 'id,label\na/0.png,b\n' }), 'labels.csv');
  await cli.runJson('label', data, '--from', labelFile, ...options);
  await cli.runJson('run', data, ...RUN_ARGS, ...options);
  const directory: string = (await cli.runJson('project', data, ...options)).project;
  return { cli, data, directory, database: join(directory, 'offdiag.sqlite') };
}

/** Maps the relative path of each file under `directory` to its SHA-1 and modification time. */
export function snapshotDirectory(directory: string) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.map((file) => [
      relative(directory, file).replaceAll('\\', '/'),
      `${createHash('sha1').update(readFileSync(file)).digest('hex')} ${statSync(file).mtimeMs}`,
    ]),
  );
}

export function overwriteBytes(file: string, start: number, length: number, byte = 0x55) {
  writeFileSync(file, readFileSync(file).fill(byte, start, start + length));
}
