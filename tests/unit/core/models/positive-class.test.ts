import { expect, test } from 'vitest';
import { getOperatingThreshold } from '@core/training/decision-rule';
import { findPositiveClass, createThresholdRule } from '@core/training/threshold';
import { restoreDecision } from '@main/storage/codecs/run-record';

test.each([
  ['0', '1'],
  ['-1', '1'],
  ['0.0', '1.0'],
  ['No', 'Yes'],
  ['FALSE', 'TRUE'],
  ['negative', 'positive'],
  ['covid_neg', 'covid_pos'],
  ['without_mask', 'with_mask'],
  ['rest', 'spam'],
  ['rest', '5'],
  ['not_cat', 'cat'],
  ['non-smoker', 'smoker'],
  ['NoTumor', 'Tumor'],
])(
  'findPositiveClass treats %s as negative and %s as positive, in either order',
  (negativeClass, positiveClass) => {
    expect(findPositiveClass([negativeClass, positiveClass])).toBe(1);
    expect(findPositiveClass([positiveClass, negativeClass])).toBe(0);
  },
);

test.each([
  ['lesion', 'normal'],
  ['1', '2'],
  ['B', 'M'],
  ['x', 'y'],
  ['maybe', 'yes'],
  ['not_cat', 'dog'],
  ['other', 'rest'],
])('a threshold on %s and %s needs --positive', (...classes) => {
  expect(() => createThresholdRule(classes, { threshold: 0.3 })).toThrow('--positive');
  expect(createThresholdRule(classes, { threshold: 0.3, positive: classes[0] })?.positive).toBe(0);
});

test('a run stored without a positive class defaults to the last class and keeps its operating threshold', () => {
  const classes = ['cat', 'not_cat'];
  const decision = restoreDecision(classes, { threshold: 0.3 });
  expect(decision.positiveClass).toBe('not_cat');
  const run = { ...decision, classes, scoreKind: 'probability' } as const;
  expect([0, 1].map((index) => getOperatingThreshold(run, index, 0.5))).toEqual([0.7, 0.3]);
});
