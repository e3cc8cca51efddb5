import type { Database } from './database/database';
import type { SavedQuery } from '@core/query/saved-query';
import { createObjectCodec } from '@core/util/codec';
import { savedQueryCodec, type Setting } from './codecs/saved-state';

interface KeyValueRow {
  name: string;
  json: string;
}

const rowCodec = createObjectCodec<KeyValueRow>({ name: 'name', json: 'json' });

/**
 * JSON values by name, in one namespace of the project database: saved queries, settings or view
 * state.
 */
export class KeyValueStore {
  constructor(
    private readonly database: Database,
    private readonly namespace: 'queries' | 'settings' | 'views',
  ) {}

  list(): KeyValueRow[] {
    return this.database
      .prepare('SELECT name, json FROM shelves WHERE shelf = ? ORDER BY name')
      .all(this.namespace)
      .map(rowCodec.decode);
  }

  put(name: string, json: string): void {
    this.database.prepare('REPLACE INTO shelves VALUES (?, ?, ?)').run(this.namespace, name, json);
  }

  remove(name: string): void {
    this.database
      .prepare('DELETE FROM shelves WHERE shelf = ? AND name = ?')
      .run(this.namespace, name);
  }
}

/** Returns undefined if the setting has never been written. */
export function readSetting<Value>(
  database: Database,
  [name, codec]: Setting<Value>,
): Value | undefined {
  const row = new KeyValueStore(database, 'settings').list().find((entry) => entry.name === name);
  return row && codec.decode(JSON.parse(row.json));
}

export function writeSetting<Value>(
  database: Database,
  [name, codec]: Setting<Value>,
  value: NoInfer<Value>,
): void {
  new KeyValueStore(database, 'settings').put(name, JSON.stringify(codec.encode(value)));
}

/** Lists the saved queries, sorted by name. */
export function listSavedQueries(database: Database): SavedQuery[] {
  return new KeyValueStore(database, 'queries')
    .list()
    .map(({ json }) => savedQueryCodec.decode(JSON.parse(json)));
}

/** Replaces the query of the same name, if there is one. */
export function saveQuery(database: Database, savedQuery: SavedQuery): void {
  new KeyValueStore(database, 'queries').put(
    savedQuery.name,
    JSON.stringify(savedQueryCodec.encode(savedQuery)),
  );
}
