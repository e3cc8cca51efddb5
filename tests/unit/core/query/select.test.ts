import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '@core/math/matrix/indices';
import { sortByValue } from '@core/math/matrix/sort';
import { querySchema } from '@core/query/query';
import { selectKeys } from '@core/query/select';
import { createItemTable, createScoredItems } from '../../../helpers/items';

const items = createItemTable(['0', '0', '1', '2', null], {
  light: ['dim', 'lit', 'dim', null, 'dim'],
});
const run = createScoredItems(
  [0, 0, 1, 2],
  [
    [0.05, 0.5, 0.45],
    [0.3, 0.45, 0.25],
    [0.1, 0.8, 0.1],
    [0.6, 0.2, 0.2],
  ],
);
const errorFilter = { kind: 'outcome', outcome: 'wrong' };

test.each([
  [{ filters: [{ kind: 'label', values: ['1', null] }] }, [2, 4]],
  [{ filters: [{ kind: 'field', field: 'light', values: ['dim'] }] }, [0, 2, 4]],
  [{ filters: [{ kind: 'search', text: 'ITEM-3' }] }, [3]],
  [{ filters: [{ kind: 'keys', title: '', keys: [3, 99, 1, 3] }] }, [3, 1]],
  [
    {
      run: 1,
      filters: [
        { kind: 'truth', class: 0 },
        { kind: 'predicted', class: 1 },
      ],
    },
    [0, 1],
  ],
  [{ run: 1, filters: [errorFilter], order: 'confidence' }, [3, 0, 1]],
  [{ run: 1, filters: [errorFilter], order: 'margin', ascending: true }, [0, 1, 3]],
  [{ run: 1, order: 'loss' }, [0, 3, 1, 2]],
])('selectKeys returns the expected keys for %j', (query, keys) => {
  expect([...selectKeys(items, 'run' in query ? run : null, querySchema.parse(query))]).toEqual(
    keys,
  );
});

test('sortByValue is stable for any values other than NaN', async () => {
  const value = fc.oneof(fc.double({ noNaN: true }), fc.constantFrom(0, -0, 1));
  const property = fc.property(fc.array(value), (values) => {
    const expected = [...values.keys()].sort(
      (a, b) => Number(values[a] > values[b]) - Number(values[a] < values[b]),
    );
    expect([...sortByValue(range(values.length), (index) => values[index])]).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});
