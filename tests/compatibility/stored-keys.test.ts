import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { querySchema } from '@core/query/query';
import { createIdentityCodec } from '@core/util/codec';
import { loadSettings } from '@main/modules/labels/settings';
import { deserializeCbor } from '@main/platform/cbor';
import { saveQuery } from '@main/storage/key-value-store';
import { createCli } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { applyTestEdit, openTestProject } from '../helpers/labels';
import * as dataSets from './datasets';
import { listKeyPaths } from './key-paths';

const COLUMNS = [
  ['scan', 'content'],
  ['journal', 'edit'],
  ['image_identities', 'content'],
  ['runs', 'record'],
  ['shelves', 'json'],
];

// A key that disappears from a snapshot needs an upgrade step in its codec.
test.each([
  ['images', dataSets.createImages],
  ['table', dataSets.createTable],
  ['arrays', dataSets.createArrays],
])('a new project of %s has the expected stored keys', async (_, createFiles) => {
  const [dataDirectory, projectDirectory] = [createTempDirectory(), createTempDirectory()];
  for (const [path, content] of Object.entries(createFiles())) {
    mkdirSync(dirname(join(dataDirectory, path)), { recursive: true });
    writeFileSync(join(dataDirectory, path), content);
  }
  const cli = createCli();
  await cli.runJson('run', dataDirectory, '--project', projectDirectory, '--model', 'logistic');
  await cli.runJson('audit', projectDirectory);
  const project = await openTestProject(dataDirectory, projectDirectory);
  applyTestEdit(project, { kind: 'label', items: [0], label: 'other' });
  applyTestEdit(project, { kind: 'remark', items: [1], add: 'blurred', note: 'dark' });
  await project.recordIdentities();
  loadSettings(project);
  const query = querySchema.parse({ filters: [{ kind: 'cause', cause: 'blurred' }] });
  saveQuery(project.database, { name: 'Blurred', query, classes: [] });

  const keysByStore = new Map<string, Set<string>>();
  const addKeys = (store: string, content: unknown) => {
    const storedValue =
      typeof content === 'string'
        ? JSON.parse(content)
        : deserializeCbor(createIdentityCodec(), content as Uint8Array);
    const keys = keysByStore.get(store) ?? new Set();
    for (const [path] of listKeyPaths(storedValue)) keys.add(path.replace(/\[.*?\]/g, ''));
    keysByStore.set(store, keys);
  };
  for (const [table, column] of COLUMNS)
    for (const row of project.database.prepare(`SELECT ${column} FROM ${table}`).all())
      addKeys(`${table}.${column}`, row[column]);
  for (const file of [
    join(projectDirectory, 'audit.cbor'),
    ...['plan.cbor', 'scores.cbor'].map((name) => join(project.runs.getDirectory(1), name)),
  ])
    addKeys(basename(file), readFileSync(file));

  const lines = Array.from(
    keysByStore,
    ([store, keys]) => `${store}: ${[...keys].sort().join(' ')}`,
  );
  expect(lines.join('\n')).toMatchSnapshot();
});
