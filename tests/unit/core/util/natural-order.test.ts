import { compareNatural } from '@core/util/text';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';

test('compareNatural orders names as the numeric collator does', async () => {
  const collator = new Intl.Collator('en', { numeric: true });
  const unit = fc.constantFrom(...'00129aAbLlzZ -_.@[`{\t\0é\u0301·٣３', '9'.repeat(15));
  const text = fc.string({ unit, maxLength: 4 });
  const property = fc.property(text, text, text, (prefix, firstSuffix, secondSuffix) => {
    const [a, b] = [prefix + firstSuffix, prefix + secondSuffix];
    expect(compareNatural(a, b)).toBe(collator.compare(a, b) || (a < b ? -1 : a > b ? 1 : 0));
  });
  await fc.assert(property, { seed: 1, numRuns: 30_000 });
});
