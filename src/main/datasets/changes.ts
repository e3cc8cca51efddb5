import { CHANGE_KINDS, NO_CHANGES, type ChangeKind, type ScanChanges } from '@core/data/changes';
import { getExistingKeys, getItemId } from '@core/data/item-table';
import type { ImageIdentities, DatasetManifest } from './manifest';

const MAX_LISTED_ITEMS_PER_KIND = 200;

/** Compares two manifests of one project by item key. */
export function diffManifests(
  previous: DatasetManifest,
  manifest: DatasetManifest,
  identities?: ImageIdentities,
): ScanChanges {
  const [previousKeys, keys] = [previous, manifest].map(
    ({ items }) => new Set(getExistingKeys(items)),
  );
  const getId = (key: number): string => getItemId(manifest.items.ids, key);
  const getPreviousId = (key: number): string => getItemId(previous.items.ids, key);
  const isDirectory = manifest.source.kind === 'folder';
  const [previousDigests, digests] = [previous, manifest].map(({ source }) =>
    source.kind === 'folder' ? source.details.digests : [],
  );
  const retainedKeys = [...keys.intersection(previousKeys)];
  const [addedKeys, removedKeys] = [keys.difference(previousKeys), previousKeys.difference(keys)];
  const editedKeys = new Set(
    manifest.source.kind === 'table' ? manifest.source.details.editedKeys : [],
  );
  const changedKeys = retainedKeys.filter(
    (key) => editedKeys.has(key) || (previousDigests[key] && previousDigests[key] !== digests[key]),
  );

  // Without a perceptual signature, an overwritten file is reported as changed, not as replaced.
  const keysWithoutSignature = isDirectory
    ? [...removedKeys].filter((key) => !identities?.get(key)?.signature)
    : [];
  const removedKeyById = new Map(keysWithoutSignature.map((key) => [getPreviousId(key), key]));
  for (const key of addedKeys) {
    const replacedKey = removedKeyById.get(getId(key));
    if (replacedKey === undefined) continue;
    addedKeys.delete(key);
    removedKeys.delete(replacedKey);
    changedKeys.push(key);
  }

  const movedKeys = retainedKeys.filter((key) => getId(key) !== getPreviousId(key));
  const keysByKind = {
    added: [...addedKeys],
    removed: [...removedKeys],
    moved: movedKeys,
    changed: changedKeys,
  };
  const describeItem = (kind: ChangeKind, key: number): ScanChanges['items'][number] => ({
    kind,
    id: kind === 'removed' ? getPreviousId(key) : getId(key),
    ...(kind === 'moved' && { previousId: getPreviousId(key) }),
  });
  const changes: ScanChanges = { ...NO_CHANGES, items: [] };
  for (const kind of CHANGE_KINDS) {
    changes[kind] = keysByKind[kind].length;
    const listedKeys = keysByKind[kind].slice(0, MAX_LISTED_ITEMS_PER_KIND);
    changes.items.push(...listedKeys.map((key) => describeItem(kind, key)));
  }
  return changes;
}
