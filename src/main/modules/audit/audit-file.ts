import { statSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomicSync } from '../../platform/files';
import { serializeCbor, readCborFile } from '../../platform/cbor';
import { AUDIT_FILE } from '../../platform/project-paths';
import type { Project } from '../../project/project';
import type { CacheDefinition } from '../../project/project-cache';
import { auditCodec, type Audit } from '../../storage/codecs/audit';

export type { Audit };

/** The window requests the audit after every edit. Keyed by the file's inode, size and mtime. */
const AUDIT_CACHE: CacheDefinition<{ audit: Audit | null }> = {
  scope: 'project',
  maxEntryCount: 1,
};

const getAuditPath = ({ directory }: Project): string => join(directory, AUDIT_FILE);

/** Stores an audit, replacing the previous one. */
export function storeAudit(project: Project, audit: Audit): void {
  writeFileAtomicSync(getAuditPath(project), serializeCbor(auditCodec, audit));
}

/** Returns the stored audit, or null if it is missing or corrupt. The next audit replaces it. */
export function loadAudit(project: Project): Audit | null {
  const { ino, size, mtimeMs } = statSync(getAuditPath(project), { throwIfNoEntry: false }) ?? {};
  return project.cache.getOrCompute(AUDIT_CACHE, [ino, size, mtimeMs].join(), () => ({
    audit: readCborFile(auditCodec, getAuditPath(project)) ?? null,
  })).audit;
}

export function isAuditCurrent({ manifest }: Project, audit: Audit): boolean {
  return audit.fingerprint === manifest.source.fingerprint;
}
