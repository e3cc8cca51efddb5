import { expect, test } from 'vitest';
import { range, countByCode } from '@core/math/matrix/indices';
import { subsampleTrainingItems } from '@core/training/pipeline';
import { parseMethodConfig } from '@core/training/run-config';

test('with 300,000 items, auto subsamples but keeps a whole rare class, and logistic uses all items', () => {
  const keys = range(300_000);
  const labels = keys.map((key) => Number(key % 1000 === 0));
  const items = { keys, labels, classes: ['common', 'rare'], groups: keys };
  const sample = subsampleTrainingItems(
    items,
    parseMethodConfig({ features: 'auto', model: 'auto' }),
    0,
  );
  expect([...countByCode(sample.labels, 2)]).toEqual([249_700, 300]);
  expect(
    sample.keys.every(
      (key, row) => sample.labels[row] === labels[key] && sample.groups[row] === key,
    ),
  ).toBe(true);
  expect(
    subsampleTrainingItems(items, parseMethodConfig({ features: 'auto', model: 'logistic' }), 0),
  ).toBe(items);
});
