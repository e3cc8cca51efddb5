import type { RawImage } from '@core/data/image';
import { type ItemTable, getItemId } from '@core/data/item-table';
import { InputError } from '@core/util/errors';
import type { UnreadableItemsError } from '@core/data/dataset-reader';
import { NotFoundError } from '../platform/error-response';
import { createArraySource } from './arrays/read-arrays';
import type { Cell, DatasetSource } from './dataset-source';
import { createDirectorySource } from './image-directory/read-directory';
import type { DatasetManifest } from './manifest';
import { createTableSource } from './tables/table-source';

/** Creates the item accessor for the manifest's source kind, without I/O. */
export function createDatasetSource(manifest: DatasetManifest): DatasetSource {
  const { source } = manifest;
  switch (source.kind) {
    case 'array':
      return createArraySource({ ...manifest, source });
    case 'folder':
      return createDirectorySource({ ...manifest, source });
    case 'table':
      return createTableSource({ ...manifest, source });
  }
}

/**
 * Reads an item's image, at full size or with its longest side at most `size` pixels.
 *
 * @throws InputError if the dataset is tabular or the file is unreadable.
 */
export async function readItemImage(
  manifest: DatasetManifest,
  key: number,
  { cacheDirectory, size = Infinity }: { cacheDirectory: string; size?: number },
): Promise<RawImage> {
  const image = await createDatasetSource(manifest).readImage?.(key, cacheDirectory, size);
  if (!image)
    throw new InputError(
      `${manifest.source.name} is a tabular dataset, so item ${key} has no image.`,
    );
  return image;
}

/** Returns the path of the item's file, or null if the source has no file per item. */
export function getItemFilePath(manifest: DatasetManifest, key: number): string | null {
  return createDatasetSource(manifest).getFile?.(key).path ?? null;
}

/** Whether the file of a present item has been written or replaced since the scan. */
export function isItemStale(manifest: DatasetManifest, key: number): boolean {
  return createDatasetSource(manifest).getFile?.(key).isStale() ?? false;
}

/** Returns the cells of a table row, or null for an image. */
export function getRowCells(manifest: DatasetManifest, key: number): Cell[] | null {
  return createDatasetSource(manifest).getCells?.(key) ?? null;
}

export function assertItemExists(items: ItemTable, key: number): void {
  if (key >= items.count)
    throw new NotFoundError(`There is no item ${key}: the key must be less than ${items.count}.`);
}

/**
 * Returns a copy of `manifest` with the unreadable items marked as missing and listed as skipped.
 *
 * @throws `error` itself if all of them are already missing, since a retry would fail again.
 */
export function skipUnreadableItems(
  manifest: DatasetManifest,
  error: UnreadableItemsError,
): DatasetManifest {
  const { items, skipped } = manifest;
  const failures = error.failures.filter(({ key }) => !items.missingKeys.includes(key));
  if (failures.length === 0) throw error;
  const missingKeys = Int32Array.from([
    ...items.missingKeys,
    ...failures.map(({ key }) => key),
  ]).sort();
  const newlySkippedItems = failures.map(({ key, reason }) => ({
    id: getItemId(items.ids, key),
    reason,
  }));
  return {
    ...manifest,
    items: { ...items, missingKeys },
    skipped: [...skipped, ...newlySkippedItems],
  };
}
