import { existsSync, statSync } from 'node:fs';
import { isCorruptionError, getSqliteCode } from '../../platform/error-response';
import { hasValidChecksum } from '../../platform/cbor';
import { Database } from './connection';
import { migrations } from './migrations';

export type IntegrityStatus = 'valid' | 'empty' | 'corrupt' | 'newer';

/** SQLite's result code for a table or header that it cannot parse. */
const SQLITE_ERROR = 1;

/** SQLite checks only its own structure, so each stored value is checked too. */
const VALUE_CHECKS: [table: string, query: string, isValid: (value: Uint8Array) => boolean][] = [
  ['scan', 'SELECT content AS value FROM scan', hasValidChecksum],
  ['journal', "SELECT edit AS value FROM journal WHERE action = 'edit'", hasValidChecksum],
  ['runs', 'SELECT json_valid(record) AS value FROM runs', Boolean],
  ['shelves', 'SELECT json_valid(json) AS value FROM shelves', Boolean],
];

/** Validates the entire database without modifying it. */
export function checkIntegrity(file: string): IntegrityStatus {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return 'empty';
  // On close, a writer would checkpoint an existing WAL file, and a reader would leave a new one
  // behind.
  const isReadOnly = existsSync(`${file}-wal`);
  let database: Database | undefined;
  try {
    database = new Database(file, { readOnly: isReadOnly });
    const { formatVersion } = database;
    if (formatVersion > migrations.length) return 'newer';
    if (formatVersion <= 0) return 'empty';
    return isDatabaseValid(database) ? 'valid' : 'corrupt';
  } catch (error) {
    if (isCorruptionError(error) || getSqliteCode(error) === SQLITE_ERROR) return 'corrupt';
    throw error;
  } finally {
    database?.close();
  }
}

function isDatabaseValid(database: Database): boolean {
  if (database.prepare('PRAGMA integrity_check(1)').get()?.integrity_check !== 'ok') return false;
  const selectTable = database.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?');
  return VALUE_CHECKS.every(
    ([name, query, isValid]) =>
      !selectTable.get(name) ||
      database
        .prepare(query)
        .all()
        .every((row) => isValid(row['value'] as Uint8Array)),
  );
}
