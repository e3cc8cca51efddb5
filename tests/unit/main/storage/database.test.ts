import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { assertNotOpen } from '@main/storage/database/connection';
import { openDatabase } from '@main/storage/database/database';
import { selectJournalMode } from '@main/storage/database/journal-mode';
import { getStorageCategory } from '@main/platform/project-paths';
import { createTempDirectory } from '../../../helpers/files';

const FIRST_MIGRATION = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND_MIGRATION = 'ALTER TABLE notes ADD COLUMN seen INTEGER DEFAULT 0';

function createDatabase(...migrations: string[]) {
  const file = join(createTempDirectory(), 'offdiag.sqlite');
  openDatabase(file, migrations).close();
  return file;
}

function readNotes(file: string, ...migrations: string[]) {
  const database = openDatabase(file, migrations);
  const notes = database.prepare('SELECT * FROM notes').all();
  database.close();
  return notes;
}

test('openDatabase backs up an older database and then migrates it', () => {
  const file = createDatabase(FIRST_MIGRATION);
  expect(readNotes(file, FIRST_MIGRATION, SECOND_MIGRATION)).toEqual([{ text: 'kept', seen: 0 }]);
  const backupDirectory = join(dirname(file), 'backups');
  expect(
    readNotes(join(backupDirectory, readdirSync(backupDirectory)[0]), FIRST_MIGRATION),
  ).toEqual([{ text: 'kept' }]);
});

test('openDatabase rolls back when a migration fails', () => {
  const file = createDatabase(FIRST_MIGRATION);
  expect(() =>
    openDatabase(file, [FIRST_MIGRATION, SECOND_MIGRATION, 'DROP TABLE nothing']),
  ).toThrow();
  expect(readNotes(file, FIRST_MIGRATION)).toEqual([{ text: 'kept' }]);
});

test('a connection reads the later commits of another connection', () => {
  const file = createDatabase(FIRST_MIGRATION);
  const [reader, writer] = [
    openDatabase(file, [FIRST_MIGRATION]),
    openDatabase(file, [FIRST_MIGRATION]),
  ];
  const statement = reader.prepare('SELECT text FROM notes');
  expect(statement.get()).toEqual({ text: 'kept' });
  writer.exec("UPDATE notes SET text = 'changed'");
  expect(reader.prepare('SELECT text FROM notes').get()).toEqual({ text: 'changed' });
  for (const database of [reader, writer]) database.close();
});

test.each(['WAL', 'TRUNCATE'] as const)(
  'in %s mode, commits are fully synced, two connections write, and an idle one counts as open',
  (journalMode) => {
    const file = createDatabase(FIRST_MIGRATION);
    const [firstConnection, secondConnection] = [0, 1].map(() =>
      openDatabase(file, [FIRST_MIGRATION], journalMode),
    );
    expect(
      firstConnection
        .prepare('SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync')
        .get(),
    ).toEqual({ journal_mode: journalMode.toLowerCase(), synchronous: 2, fullfsync: 1 });
    for (const database of [firstConnection, secondConnection])
      database.exec("INSERT INTO notes VALUES ('added')");
    expect(firstConnection.prepare('SELECT * FROM notes').all()).toHaveLength(3);
    firstConnection.close();
    expect(() => assertNotOpen(file)).toThrow('is open in another');
    secondConnection.close();
    expect(() => assertNotOpen(file)).not.toThrow();
    expect(readdirSync(dirname(file)).filter((name) => !getStorageCategory(name))).toEqual([]);
  },
);

test.runIf(process.platform === 'linux')(
  'WAL is selected only on a known local file system',
  () => {
    expect(selectJournalMode('/dev/shm')).toBe('WAL');
    expect(selectJournalMode('/proc')).toBe('TRUNCATE');
  },
);
