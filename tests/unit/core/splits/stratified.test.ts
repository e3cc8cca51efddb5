import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignStratifiedFolds, assignStratifiedPartitions } from '@core/splits/stratified';
import { countByCode } from '@core/math/matrix/indices';

const computeRange = (counts: Int32Array) => Math.max(...counts) - Math.min(...counts);

test('stratified fold sizes differ by at most one item, overall and per class', async () => {
  const property = fc.property(
    fc.array(fc.nat(4), { minLength: 1, maxLength: 200 }),
    fc.integer({ min: 2, max: 7 }),
    fc.nat(),
    (labels, foldCount, seed) => {
      const foldIndices = assignStratifiedFolds(Int32Array.from(labels), null, foldCount, seed);
      for (const label of new Set(labels)) {
        expect(
          computeRange(
            countByCode(
              foldIndices.filter((_, row) => labels[row] === label),
              foldCount,
            ),
          ),
        ).toBeLessThanOrEqual(1);
      }
      expect(computeRange(countByCode(foldIndices, foldCount))).toBeLessThanOrEqual(1);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('stratified folds assign all rows of a group to one fold', async () => {
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(3), fc.nat(12)), { minLength: 1 }),
    fc.nat(),
    (rows, seed) => {
      const groups = Int32Array.from(rows, ([, group]) => group);
      const foldIndices = assignStratifiedFolds(
        Int32Array.from(rows, ([label]) => label),
        groups,
        5,
        seed,
      );
      groups.forEach((group, row) =>
        expect(foldIndices[row]).toBe(foldIndices[groups.indexOf(group)]),
      );
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('a stratified holdout has the requested fraction when every group contains every class', () => {
  const labels = Int32Array.from({ length: 1000 }, (_, row) => row % 50);
  const groups = labels.map((_, row) => Math.floor(row / 50));
  expect([...countByCode(assignStratifiedPartitions(labels, groups, [0.8, 0.2], 0), 2)]).toEqual([
    800, 200,
  ]);
});

test('stratified folds are deterministic for a seed and differ between seeds', () => {
  const labels = Int32Array.from({ length: 60 }, (_, row) => row % 3);
  expect(assignStratifiedFolds(labels, null, 5, 7)).toEqual(
    assignStratifiedFolds(labels, null, 5, 7),
  );
  expect(assignStratifiedFolds(labels, null, 5, 7)).not.toEqual(
    assignStratifiedFolds(labels, null, 5, 8),
  );
});
