import * as fc from 'fast-check';
import { createClassConfig } from '@core/training/classes';
import { formatComponentConfig, parseComponentConfig } from '@core/util/component-config';
import { expect, test } from 'vitest';
import { compareNatural } from '@core/util/text';
import {
  parseClasses,
  parseTerms,
  formatTerms,
} from '../../../src/renderer/features/training/run-config-text';

const name = fc.string({ unit: fc.constantFrom(...'ab01\\,/=:+()-.'), minLength: 1, maxLength: 4 });
const number = fc.integer({ min: -3, max: 12 }).map(String);
const PROPERTY_OPTIONS = { seed: 1 };

test('writeTerms and readTerms round-trip the selected values', async () => {
  const selections = fc.uniqueArray(fc.tuple(fc.oneof(name, number, number), fc.boolean()), {
    selector: ([value]) => value,
    size: 'medium',
  });
  await fc.assert(
    fc.property(selections, (pairs) => {
      pairs.sort(([a], [b]) => compareNatural(a, b));
      const values = pairs.map(([value]) => value);
      const selectedValues = pairs.filter(([, isSelected]) => isSelected).map(([value]) => value);
      expect(parseTerms(formatTerms(selectedValues, values), values)).toEqual(selectedValues);
    }),
    PROPERTY_OPTIONS,
  );
});

test('writeTerms formats consecutive numbers as a range', () => {
  expect(formatTerms(['1', '2', '3', '5'], ['1', '2', '3', '4', '5'])).toBe('1-3,5');
});

test('class and component configs round-trip names that contain separators', async () => {
  await fc.assert(
    fc.property(fc.array(fc.array(name), { minLength: 2 }), name, (classes, shape) => {
      expect(parseClasses(createClassConfig(classes).text)).toEqual(classes);
      const spec = { name: 'tree', options: { shape } };
      expect(parseComponentConfig(formatComponentConfig(spec))).toEqual({
        ...spec,
        text: expect.any(String),
      });
    }),
    PROPERTY_OPTIONS,
  );
});

test('parseComponentConfig maps an inline tree to the shape option', () => {
  expect(parseComponentConfig('tree:((4,7),(5,6))').options).toEqual({ shape: '((4,7),(5,6))' });
});
