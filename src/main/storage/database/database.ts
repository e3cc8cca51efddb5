import { dirname } from 'node:path';
import { getSqliteCode } from '../../platform/error-response';
import { createBackup } from './backups';
import { BUSY_TIMEOUT_MS, createPrivateFile, Database, SQLITE_BUSY } from './connection';
import { selectJournalMode, type JournalMode } from './journal-mode';
import { migrations } from './migrations';

export type { Database };

/** Opens or creates a project's database, in the newest format. */
export function openDatabase(
  file: string,
  migrationScripts: string[] = migrations,
  journalMode: JournalMode = selectJournalMode(dirname(file)),
): Database {
  const database = new Database(createPrivateFile(file));
  try {
    const storedVersion = database.formatVersion;
    setJournalMode(database, journalMode);
    if (journalMode !== 'WAL') database.acquireUsageLock();
    if (storedVersion < migrationScripts.length) {
      if (storedVersion > 0) createBackup(database, dirname(file), `format-${storedVersion}`);
      applyMigrations(database, migrationScripts);
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Runs `operation` under the write lock. Its changes are durable when this returns. */
export function runTransaction<Result>(database: Database, operation: () => Result): Result {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = operation();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    // Some errors, such as a full disk, have already rolled the transaction back.
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/**
 * Retries until the timeout: if two processes set the mode concurrently, one gets SQLITE_BUSY at
 * once.
 */
function setJournalMode(database: Database, journalMode: JournalMode): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      return database.exec(`PRAGMA journal_mode = ${journalMode}; PRAGMA synchronous = FULL`);
    } catch (error) {
      if (getSqliteCode(error) !== SQLITE_BUSY || Date.now() > deadline) throw error;
    }
  }
}

function applyMigrations(database: Database, migrationScripts: string[]): void {
  runTransaction(database, () => {
    // Read the version again under the lock: another process may have migrated the database.
    for (
      let { formatVersion } = database;
      formatVersion < migrationScripts.length;
      formatVersion++
    ) {
      database.exec(
        `${migrationScripts[formatVersion]}; PRAGMA user_version = ${formatVersion + 1}`,
      );
    }
  });
}
