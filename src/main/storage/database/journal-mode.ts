import { realpathSync, statfsSync } from 'node:fs';

export type JournalMode = 'WAL' | 'TRUNCATE';

/** Magic numbers of Linux's local file systems, from statfs(2) and each file system's source. */
const LINUX_LOCAL_FILE_SYSTEMS = Object.values({
  ext4: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  zfs: 0x2fc12fc1,
  f2fs: 0xf2f52010,
  tmpfs: 0x01021994,
  overlay: 0x794c7630,
});

/**
 * Selects the journal mode for a database in `directory`. WAL keeps its index in shared memory,
 * which a network share cannot keep coherent, so it is used only on a file system known to be local.
 * The rollback journal is slower, but is safe wherever file locks work.
 */
export function selectJournalMode(directory: string): JournalMode {
  return isLocalDirectory(directory) ? 'WAL' : 'TRUNCATE';
}

function isLocalDirectory(directory: string): boolean {
  // The native call resolves a mapped drive to its UNC path.
  if (process.platform === 'win32') return !realpathSync.native(directory).startsWith('\\\\');
  const { type } = statfsSync(directory);
  // macOS numbers its file systems as it loads them, so the type is compared with the system volume's.
  if (process.platform === 'darwin') return type === statfsSync('/').type;
  return LINUX_LOCAL_FILE_SYSTEMS.includes(type);
}
