import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import type { Progress } from '@core/util/progress';
import { computeSignature } from '@core/formats/images/perceptual-signature';
import { hasValidChecksum, serializeCbor, deserializeCbor } from '../platform/cbor';
import { getItemPath, type DirectoryManifest } from '../datasets/image-directory/details';
import { UNKNOWN_DIGEST } from '../datasets/images/content-digest';
import { readComparableImage } from '../datasets/images/identity';
import type { ImageIdentities, ImageIdentity } from '../datasets/manifest';
import { EventLoopYielder } from '../datasets/event-loop-yielder';
import { runTransaction, type Database } from './database/database';
import type { LabelStore } from './journal';
import { imageIdentityCodec } from './codecs/manifest';

const IDENTITIES_PER_TRANSACTION = 256;

/**
 * Stores the digest and perceptual signature of each edited image. A signature requires decoding,
 * so it is computed after an item's first edit and not on import: only an edited item can lose data
 * when its file is re-saved.
 */
export class IdentityStore implements ImageIdentities {
  /** The time of each edited key's first edit. Undone edits count, since they can be redone. */
  private readonly editTimes = new Map<number, string>();
  private readonly pendingKeys = new Set<number>();
  /** Pending keys whose files no longer match `failedManifest`, and are not read again until a rescan. */
  private readonly failedKeys = new Set<number>();
  private failedManifest: DirectoryManifest | undefined;
  private readEntryCount = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly database: Database,
    private readonly labels: LabelStore,
  ) {}

  /** Reflects the edits up to the last call of `recordIdentities` or `readNewEdits`. */
  get(key: number): ImageIdentity | null | undefined {
    if (!this.editTimes.has(key)) return undefined;
    const content = this.database
      .prepare('SELECT content FROM image_identities WHERE item_key = ?')
      .get(key)?.['content'] as Uint8Array | undefined;
    return content && hasValidChecksum(content)
      ? deserializeCbor(imageIdentityCodec, content)
      : null;
  }

  /** Returns the identities as plain data, for another process. */
  exportAll(): Map<number, ImageIdentity | null> {
    this.readNewEdits();
    return new Map(Array.from(this.editTimes.keys(), (key) => [key, this.get(key) ?? null]));
  }

  /** Stores the identity of each edited item that lacks one. Concurrent calls are serialized. */
  recordIdentities(
    manifest: DirectoryManifest,
    reportProgress?: (progress: Progress) => void,
  ): Promise<void> {
    const recordPromise = this.queue.then(() => this.recordPending(manifest, reportProgress));
    this.queue = recordPromise.catch(() => {});
    return recordPromise;
  }

  /** Cancels work in progress. It resumes when the project is next opened. */
  close(): void {
    this.isClosed = true;
  }

  readNewEdits(): void {
    const { entries } = this.labels;
    for (const { edit, createdAt } of entries.slice(this.readEntryCount)) {
      for (const key of 'keys' in edit ? edit.keys : []) {
        if (this.editTimes.has(key)) continue;
        this.editTimes.set(key, createdAt);
        this.pendingKeys.add(key);
      }
    }
    this.readEntryCount = entries.length;
  }

  private async recordPending(
    manifest: DirectoryManifest,
    reportProgress?: (progress: Progress) => void,
  ): Promise<void> {
    if (this.isClosed) return;
    this.readNewEdits();
    if (this.failedManifest !== manifest) this.failedKeys.clear();
    this.failedManifest = manifest;
    const { digests, signatures } = manifest.source.details;
    const selectKey = this.database.prepare('SELECT 1 FROM image_identities WHERE item_key = ?');
    const untriedKeys = this.pendingKeys.difference(this.failedKeys);
    for (const key of untriedKeys) if (selectKey.get(key)) this.pendingKeys.delete(key);
    const missingKeys = new Set(untriedKeys.size > 0 ? manifest.items.missingKeys : []);
    // A format-4 item has a signature but no digest, and only a rescan can tell which file it is.
    const keys = [...untriedKeys].filter(
      (key) =>
        this.pendingKeys.has(key) && !missingKeys.has(key) && (digests[key] || !signatures[key]),
    );

    const yielder = new EventLoopYielder();
    for (let start = 0; start < keys.length; start += IDENTITIES_PER_TRANSACTION) {
      const identities = new Map<number, ImageIdentity>();
      const batch = keys.slice(start, start + IDENTITIES_PER_TRANSACTION);
      await pMap(
        batch,
        async (key, index) => {
          if (this.isClosed) return;
          reportProgress?.({
            step: 'Indexing edited images',
            fraction: (start + index) / keys.length,
          });
          const identity = await this.readIdentity(manifest, key);
          if (identity) identities.set(key, identity);
          else this.failedKeys.add(key);
          if (yielder.isDue) await yielder.yieldToEventLoop();
        },
        { concurrency: availableParallelism() },
      );
      if (this.isClosed) return;
      if (identities.size > 0) this.insertIdentities(identities);
    }
  }

  /** Returns null if the file at the item's path may not be the one that the user edited. */
  private async readIdentity(
    manifest: DirectoryManifest,
    key: number,
  ): Promise<ImageIdentity | null> {
    const path = getItemPath(manifest, key);
    const file = await readComparableImage(path);
    if (!file) return null;
    const scannedDigest = manifest.source.details.digests[key];
    if (scannedDigest === UNKNOWN_DIGEST) {
      // The item was edited before its file was hashed, so only the ctime shows whether it changed.
      const ctimeMs = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
      if (Math.floor(ctimeMs) > Date.parse(this.editTimes.get(key) ?? '')) return null;
    } else if (file.digest !== scannedDigest) return null;
    return { digest: file.digest, signature: file.image && computeSignature(file.image) };
  }

  private insertIdentities(identities: Map<number, ImageIdentity>): void {
    const insertStatement = this.database.prepare(
      'INSERT OR IGNORE INTO image_identities VALUES (?, ?)',
    );
    runTransaction(this.database, () => {
      for (const [key, identity] of identities)
        insertStatement.run(key, serializeCbor(imageIdentityCodec, identity));
    });
    for (const key of identities.keys()) this.pendingKeys.delete(key);
  }
}
