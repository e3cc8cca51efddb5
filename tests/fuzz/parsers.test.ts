import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '@core/math/random';
import { tryParse, mutate, TARGETS } from './targets';

test.each(Object.entries(TARGETS))(
  'the %s parser returns a value or throws InputError for arbitrary bytes',
  async (_, target) => {
    for (const seed of target.seeds) expect(tryParse(target, seed)).toBe('value');
    const random = new Random(1);
    const outcomes = Array.from({ length: 1500 }, () =>
      tryParse(target, mutate(target.seeds, random)),
    );
    expect(new Set(outcomes)).toEqual(new Set(['value', 'inputError']));
    await fc.assert(
      fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => void tryParse(target, bytes)),
      { seed: 1 },
    );
  },
);
