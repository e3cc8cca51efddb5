import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createActiveLearningSplit } from '@core/analysis/active-learning/split';
import { buildIterationInput } from '@core/analysis/active-learning/iteration-input';
import { moveKeysToFront } from '@core/analysis/active-learning/schedule';
import { LabelState } from '@core/labels/label-state';
import { range } from '@core/math/matrix/indices';
import { createItemTable } from '../../../../helpers/items';

const createCells = (count: number, getCell: (key: number) => string | null) =>
  Array.from(range(count), getCell);

test('promoting keys preserves every key and the order before the start index', async () => {
  const uniqueKeys = fc.uniqueArray(fc.nat(40));
  await fc.assert(
    fc.property(uniqueKeys, fc.nat(12), uniqueKeys, (keys, startIndex, requestedKeys) => {
      const tail = keys.slice(startIndex);
      expect([...moveKeysToFront(Int32Array.from(keys), startIndex, requestedKeys)]).toEqual([
        ...keys.slice(0, startIndex),
        ...requestedKeys.filter((key) => tail.includes(key)),
        ...tail.filter((key) => !requestedKeys.includes(key)),
      ]);
    }),
    { seed: 1 },
  );
});

test('buildIterationInput excludes the groups of the check sample from training', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 1, size: 'large' }), (persons) => {
      const labels = persons.map((_, key) => `class ${key % 2}`);
      const items = createItemTable(labels, { person: persons.map(String) }, 'person');
      const split = createActiveLearningSplit(items);
      const { keys } = buildIterationInput(new LabelState(items), split, []).trainingSet;
      const validationGroups = new Set(Array.from(split.validationKeys, (key) => persons[key]));
      expect(keys.length).toBe(persons.filter((person) => !validationGroups.has(person)).length);
      expect(keys.some((key) => validationGroups.has(persons[key]))).toBe(false);
      expect(validationGroups.size > 0).toBe(new Set(persons).size > 1);
    }),
    { seed: 1 },
  );
});

test('the check sample is uniform over the keys and keeps over 280 of 300 keys when items are added', () => {
  const drawSample = (count: number) =>
    createActiveLearningSplit(createItemTable(createCells(count, () => null))).validationKeys;
  const [initialKeys, updatedKeys] = [drawSample(5000), drawSample(5100)];
  expect(initialKeys.length).toBe(300);
  expect(Math.abs(initialKeys.filter((key) => key < 2500).length - 150)).toBeLessThan(30);
  expect(initialKeys.filter((key) => updatedKeys.includes(key)).length).toBeGreaterThan(280);
});

test('buildIterationInput caps the training and candidate counts and keeps a rare class', () => {
  const getLabel = (key: number) => (key % 2 ? null : key % 2000 ? 'common' : 'rare');
  const items = createItemTable(createCells(40_000, getLabel));
  const split = createActiveLearningSplit(items);
  const { trainingSet, candidateKeys } = buildIterationInput(new LabelState(items), split, []);
  const getRareKeys = (keys: Int32Array) => keys.filter((key) => getLabel(key) === 'rare').sort();
  expect([trainingSet.keys.length, candidateKeys.length]).toEqual([2000, 10_000]);
  expect(getRareKeys(trainingSet.keys)).toEqual(getRareKeys(split.poolKeys));
});
