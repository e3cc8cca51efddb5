import { expect, test } from 'vitest';
import { querySchema } from '@core/query/query';
import { parseStoredJson } from '../../../src/renderer/lib/stored-json';

test.each([
  ['absent', undefined],
  ['malformed', '{"filters":'],
  ['not an object', 'null'],
  ['of the wrong type', '{"filters":3}'],
  ['stored under a former property name', '{"runId":3}'],
  ['invalid in a nested property', '{"filters":[{"kind":"search","term":"cat"}]}'],
])('parseStoredJson returns null for view state that is %s', (_, json) => {
  expect(parseStoredJson(json, querySchema)).toBeNull();
});

test('parseStoredJson applies defaults to valid view state and keeps the key order of its filters', () => {
  const filters = '[{"text":"cat","kind":"search"}]';
  const query = parseStoredJson(`{"filters":${filters}}`, querySchema);
  expect(query?.order).toBe('given');
  expect(JSON.stringify(query?.filters)).toBe(filters);
});
