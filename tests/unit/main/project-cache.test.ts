import { expect, test } from 'vitest';
import { ProjectCache, type CacheDefinition } from '@main/project/project-cache';

const MANIFEST_CACHE: CacheDefinition<number[]> = { scope: 'scan', maxEntryCount: 1 };
const LABEL_CACHE: CacheDefinition<number[]> = { scope: 'labels', maxEntryCount: 1 };

function createCache() {
  const revisions = { project: '', scan: '1', items: '1:0', labels: '1:0' };
  return { revisions, cache: new ProjectCache((scope) => revisions[scope]) };
}

test('a new revision invalidates only the caches of its scope', () => {
  const { revisions, cache } = createCache();
  const readBothCaches = (value: number) =>
    [MANIFEST_CACHE, LABEL_CACHE].flatMap((definition) =>
      cache.getOrCompute(definition, 'key', () => [value]),
    );
  expect([readBothCaches(1), readBothCaches(2)]).toEqual([
    [1, 1],
    [1, 1],
  ]);
  revisions.labels = '1:1';
  expect(readBothCaches(3)).toEqual([1, 3]);
});

test('a result that finishes after a rescan is not stored under the new revision', () => {
  const { revisions, cache } = createCache();
  const entries = cache.getEntries(MANIFEST_CACHE);
  revisions.scan = '2';
  entries.set('key', [1]);
  expect(cache.getEntries(MANIFEST_CACHE).has('key')).toBe(false);
});
