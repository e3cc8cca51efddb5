import { closeSync, existsSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { InputError } from '@core/util/errors';
import { getSqliteCode } from '../../platform/error-response';
import { PRIVATE_FILE_MODE } from '../../platform/files';

export const BUSY_TIMEOUT_MS = 15_000;
export const SQLITE_BUSY = 5;
/** How long to wait for a process that is exiting to release its lock. */
const CLOSE_TIMEOUT_MS = 500;
const LOCK_SUFFIX = '-lock';

/** A connection that waits for other processes' locks, and whose commits are durable. */
export class Database extends DatabaseSync {
  private usageLock: DatabaseSync | undefined;

  constructor(
    private readonly file: string,
    { readOnly = false } = {},
  ) {
    super(file, { readOnly, timeout: BUSY_TIMEOUT_MS });
    // On macOS, fsync alone leaves data in the drive's cache. Other systems ignore the setting.
    this.exec('PRAGMA fullfsync = ON');
  }

  /** The stored format version: the number of migrations that have been applied. */
  get formatVersion(): number {
    return Number(this.prepare('PRAGMA user_version').get()?.user_version);
  }

  /**
   * Marks the database as in use for `assertNotOpen`, until `close`. With a rollback journal an
   * idle connection holds no lock, so this keeps a read transaction open on an empty lock database.
   */
  acquireUsageLock(): void {
    this.usageLock = new DatabaseSync(createPrivateFile(this.file + LOCK_SUFFIX), {
      timeout: BUSY_TIMEOUT_MS,
    });
    this.usageLock.exec('BEGIN; SELECT * FROM sqlite_schema');
  }

  override close(): void {
    this.usageLock?.close();
    super.close();
  }
}

/**
 * Creates an empty database file that only its owner can read; SQLite gives its journals the same
 * mode. An existing file is not opened: closing any handle on it would drop this process's locks.
 */
export function createPrivateFile(file: string): string {
  if (!existsSync(file)) closeSync(openSync(file, 'a', PRIVATE_FILE_MODE));
  return file;
}

/**
 * Probes for an exclusive lock: an open project holds a shared lock on `file` or on its lock file.
 * @throws InputError if the project is open.
 */
export function assertNotOpen(file: string): void {
  [file + LOCK_SUFFIX, file].filter(existsSync).forEach(assertUnlocked);
}

function assertUnlocked(file: string): void {
  const database = new DatabaseSync(file, { timeout: CLOSE_TIMEOUT_MS });
  try {
    database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  } catch (error) {
    // Any other error, such as corruption, occurs only after the lock has been acquired.
    if (getSqliteCode(error) !== SQLITE_BUSY) return;
    throw new InputError(
      `${dirname(file)} is open in another Offdiag window or command. Close that and try again.`,
    );
  } finally {
    database.close();
  }
}
