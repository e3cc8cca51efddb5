import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { pipelineCodec } from '@core/training/pipeline-codec';
import { createIdentityCodec, type Codec, type StoredObject } from '@core/util/codec';
import { deserializeCbor, hasValidChecksum, serializeCbor } from '@main/platform/cbor';
import { auditCodec } from '@main/storage/codecs/audit';
import { editCodec } from '@main/storage/codecs/edit';
import { planCodec, scoresCodec } from '@main/storage/codecs/run-files';
import { runRecordCodec } from '@main/storage/codecs/run-record';
import { savedQueryCodec } from '@main/storage/codecs/saved-state';
import { manifestCodec } from '@main/storage/codecs/manifest';
import { createTempDirectory } from '../helpers/files';
import { listKeyPaths } from './key-paths';

const FIXTURES_DIRECTORY = 'tests/fixtures/projects';

/** Nothing reads `white`: a rescan measures the window. The others repeat columns of `runs`. */
const OBSOLETE_KEYS: Record<string, string[]> = {
  scan: ['source.details.white'],
  run: ['id', 'name', 'createdAt'],
};

const QUERIES: [store: string, sql: string, codec: Codec<unknown>][] = [
  ['scan', 'SELECT content AS value FROM scan', manifestCodec],
  ['edit', "SELECT edit AS value FROM journal WHERE action = 'edit'", editCodec],
  ['run', 'SELECT record AS value FROM runs', runRecordCodec],
  ['query', "SELECT json AS value FROM shelves WHERE shelf = 'queries'", savedQueryCodec],
];

const RUN_FILES: [fileName: string, codec: Codec<unknown>][] = [
  ['plan.cbor', planCodec],
  ['scores.cbor', scoresCodec],
  ['model.cbor', pipelineCodec],
];

function parseStoredValue(content: unknown): StoredObject {
  return typeof content === 'string'
    ? JSON.parse(content)
    : deserializeCbor(createIdentityCodec(), content as Uint8Array);
}

function* readStoredValues(directory: string): Generator<[string, unknown, Codec<unknown>]> {
  const database = new DatabaseSync(join(directory, 'offdiag.sqlite'));
  for (const [store, sql, codec] of QUERIES)
    for (const row of database.prepare(sql).all()) yield [store, row['value'], codec];
  database.close();
  yield ['audit.cbor', readFileSync(join(directory, 'audit.cbor')), auditCodec];
  for (const runDirectory of readdirSync(join(directory, 'runs'))) {
    for (const [fileName, codec] of RUN_FILES) {
      const file = join(directory, 'runs', runDirectory, fileName);
      if (existsSync(file)) yield [fileName, readFileSync(file), codec];
    }
  }
}

test.each(readdirSync(FIXTURES_DIRECTORY))(
  'a codec round trip preserves every stored value of %s',
  (name) => {
    const directory = createTempDirectory();
    cpSync(join(FIXTURES_DIRECTORY, name, 'project'), directory, { recursive: true });
    const stores = new Set<string>();
    for (const [store, content, codec] of readStoredValues(directory)) {
      stores.add(store);
      const actual = new Map(listKeyPaths(codec.encode(codec.decode(parseStoredValue(content)))));
      for (const [path, expected] of listKeyPaths(parseStoredValue(content))) {
        if (!OBSOLETE_KEYS[store]?.includes(path))
          expect(actual.get(path), `${store} ${path}`).toEqual(expected);
      }
    }
    expect(stores.size).toBe(QUERIES.length + RUN_FILES.length + 1);
  },
);

test('isIntact rejects a value whose first byte is that of a CBOR map', () => {
  const bytes = serializeCbor(createIdentityCodec(), 'text');
  expect(hasValidChecksum(bytes)).toBe(true);
  bytes[0] = 0xb9;
  bytes[bytes.length - 1] ^= 1;
  expect(hasValidChecksum(bytes)).toBe(false);
});
