import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createPrivateDirectory,
  listDirectory,
  PRIVATE_FILE_MODE,
  withTemporaryFile,
} from '../../platform/files';
import { computeShortHash } from '../../platform/hash';
import type { Database } from './connection';
import { checkIntegrity } from './integrity';
import { BACKUPS_DIRECTORY } from '../../platform/project-paths';

export interface Backup {
  file: string;
  /** `labels` for a rotating backup, and `format-N` for one taken before a migration. */
  reason: string;
  /** Unix time in milliseconds. */
  createdAtMs: number;
  /** Identifies the content: a hash for a rotating backup, and otherwise the process id. */
  contentVersion: string;
}

const BACKUP_NAME_PATTERN = /^(labels|format-\d+)-(\d{13})-(\w+)\.sqlite$/;
const TEMPORARY_NAME_PATTERN = /^labels-(\d{13})-\w+\.sqlite\..+\.tmp/;
const HOUR_MS = 60 * 60 * 1000;
/**
 * Retained besides the newest backup: the previous one, and the last before the current hour and
 * day.
 */
const RETENTION_PERIODS_MS = [1, HOUR_MS, 24 * HOUR_MS];

/** Summarizes the database content, except for view state, which changes on every navigation. */
const CONTENT_VERSION_QUERY = `SELECT
  (SELECT revision FROM scan),
  (SELECT max(id) || max(at) FROM journal),
  (SELECT group_concat(id || name) FROM runs),
  (SELECT group_concat(json) FROM shelves WHERE shelf != 'views')`;

/** Lists a project's backups, newest first. */
export function listBackups(projectDirectory: string): Backup[] {
  const directory = join(projectDirectory, BACKUPS_DIRECTORY);
  return listDirectory(directory)
    .flatMap((name) => {
      const [, reason, timestampMs, contentVersion] = BACKUP_NAME_PATTERN.exec(name) ?? [];
      return reason
        ? { file: join(directory, name), reason, createdAtMs: Number(timestampMs), contentVersion }
        : [];
    })
    .sort((a, b) => b.createdAtMs - a.createdAtMs);
}

/** Writes a backup atomically, and returns its path. */
export function createBackup(
  database: Database,
  projectDirectory: string,
  reason: string,
  contentVersion: string = String(process.pid),
): string {
  const directory = join(projectDirectory, BACKUPS_DIRECTORY);
  const file = join(directory, `${reason}-${Date.now()}-${contentVersion}.sqlite`);
  createPrivateDirectory(directory);
  withTemporaryFile(file, (temporaryPath) => {
    writeFileSync(temporaryPath, '', { mode: PRIVATE_FILE_MODE });
    database.prepare('VACUUM INTO ?').run(temporaryPath);
  });
  return file;
}

/**
 * Creates a backup unless the newest one is current, and deletes those that are no longer retained.
 * @returns False if the database is corrupt, in which case no existing backup is deleted.
 */
export function rotateBackups(database: Database, projectDirectory: string): boolean {
  const contentVersion = computeShortHash(database.prepare(CONTENT_VERSION_QUERY).get());
  const previousBackups = listBackups(projectDirectory).filter(({ reason }) => reason === 'labels');
  if (previousBackups[0]?.contentVersion === contentVersion) return true;
  const backupFile = createBackup(database, projectDirectory, 'labels', contentVersion);
  if (checkIntegrity(backupFile) === 'corrupt') {
    rmSync(backupFile);
    return false;
  }
  const now = Date.now();
  const retainedBackups = RETENTION_PERIODS_MS.map((periodMs) =>
    previousBackups.find(({ createdAtMs }) => createdAtMs < now - (now % periodMs)),
  );
  for (const backup of previousBackups)
    if (!retainedBackups.includes(backup)) rmSync(backup.file, { force: true });
  removeStaleTemporaryFiles(join(projectDirectory, BACKUPS_DIRECTORY));
  return true;
}

/** Removes temporary files left by a crash. A recent one may still be in use by another process. */
function removeStaleTemporaryFiles(directory: string): void {
  for (const name of listDirectory(directory)) {
    const timestampMs = Number(TEMPORARY_NAME_PATTERN.exec(name)?.[1]);
    if (timestampMs < Date.now() - HOUR_MS) rmSync(join(directory, name), { force: true });
  }
}
