import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createInnerPlan } from '@core/training/validation-curve';
import { gatherValues } from '@core/math/matrix/indices';
import { escapeSeparators } from '@core/util/escapes';
import { createRunPlan, getScoredRows, getTrainingRows } from '@core/training/run-plan';
import { runConfigSchema, type RunConfigInput } from '@core/training/run-config';
import { withSweptOption } from '@core/training/sweep';
import { formatNote } from '@core/util/notes';
import { formatFeatureConfig } from '@core/util/component-config';
import { createItemTable } from '../../../helpers/items';

const createCells = (getCell: (key: number) => string | null) =>
  Array.from({ length: 60 }, (_, key) => getCell(key));
const labels = createCells((key) => ['1', '2', '10'][key % 3]);
const fields = {
  view: createCells((key) => String((key % 6) + 1).padStart(2, '0')),
  person: createCells((key) => `p${Math.floor(key / 6)}`),
};
const groupedItems = createItemTable(labels, fields, 'person');
const createPlan = (runConfig: RunConfigInput, items = groupedItems) =>
  createRunPlan(items, runConfigSchema.parse(runConfig));

describe('class selection', () => {
  test.each([
    [undefined, ['1', '2', '10'], 60],
    ['10/2', ['2', '10'], 40],
    ['1, 10/2', ['1,10', '2'], 60],
    ['2/rest', ['2', 'rest'], 60],
  ])('%s selects the classes %j with %i items', (classes, names, count) => {
    const { classes: actualClasses, keys } = createPlan({ classes });
    expect([actualClasses, keys.length]).toEqual([names, count]);
  });

  test('accepts any class name that is escaped', async () => {
    const name = fc.string({
      unit: fc.constantFrom(...'a,/\\=:+()-1'),
      minLength: 1,
      maxLength: 6,
    });
    const property = fc.property(name, (className) => {
      const items = createItemTable(createCells((key) => [className, 'x', 'y'][key % 3]));
      const { classes } = createPlan(
        {
          classes: `${escapeSeparators(className)}/x`,
          where: [`label=${escapeSeparators(className)},x`],
        },
        items,
      );
      expect(classes.toSorted()).toEqual([className, 'x']);
    });
    await fc.assert(property, { seed: 1 });
  });

  test('excludes unlabeled and absent items', () => {
    const items = { ...createItemTable([null, ...labels.slice(1)]), missingKeys: Int32Array.of(1) };
    expect(createPlan({}, items).keys[0]).toBe(2);
  });
});

describe('item filters', () => {
  test.each([
    [['view=1-2,6'], 30],
    [['VIEW = 1, 02'], 20],
    [['view!=1'], 50],
    [['view=1-3', 'person=p0,p1'], 6],
  ])('%s selects %i items', (where, count) =>
    expect(createPlan({ where }).keys).toHaveLength(count),
  );

  test('a training filter does not change the scored items', () => {
    const filteredPlan = createPlan({ trainWhere: ['view=1-3'] });
    expect([getTrainingRows(filteredPlan).length, getScoredRows(filteredPlan).length]).toEqual([
      30, 60,
    ]);
  });
});

describe('groups', () => {
  test.each([undefined, 'holdout:0.3', 'kfold:3', 'loo'])(
    'are never in both the training and scored sets under %s',
    (split) => {
      const plan = createPlan({ split });
      for (let fold = 0; fold < plan.foldCount; fold++) {
        const trainingGroups = new Set(gatherValues(plan.groups!, getTrainingRows(plan, fold)));
        const scoredGroups = gatherValues(plan.groups!, getScoredRows(plan, fold));
        expect(scoredGroups.length).toBeGreaterThan(0);
        expect(scoredGroups.some((group) => trainingGroups.has(group))).toBe(false);
      }
    },
  );

  test('are ignored when the group field is the label or group is none', () => {
    expect(createPlan({ label: 'person' }).groups).toBeNull();
    expect(createPlan({ group: 'none' }).notes.map(formatNote).join()).toContain('independent');
  });

  test('may span a user-defined split, which adds a warning', () => {
    expect(createPlan({ split: 'view=1-3' }).warnings.map(formatNote).join()).toContain(
      'same person is on both sides',
    );
  });

  test('that span the predefined split are excluded from training by default', () => {
    const items = createItemTable(
      labels,
      { ...fields, split: createCells((key) => (key < 45 ? 'train' : 'test')) },
      'person',
    );
    expect(getTrainingRows(createPlan({}, items))).toHaveLength(42);
    expect(getTrainingRows(createPlan({ split: 'given' }, items))).toHaveLength(45);
  });
});

test.each([
  [{ where: ['view=40-50'] }, '"view=40-50" matches no labeled item'],
  [{ where: ['person=nobody'] }, 'no item has person "nobody"'],
  [{ where: ['color=red'] }, 'There is no field "color"'],
  [{ where: ['view'] }, 'needs a field and values'],
  [{ where: ['label=2'] }, 'only one class, "2"'],
  [{ trainWhere: ['label=2'] }, 'The training part has only one class'],
  [{ classes: '1/3' }, 'name "3"'],
  [{ classes: '1/1,2' }, 'twice'],
  [{ classes: '1,2,10/rest' }, 'No item is left for "rest"'],
  [{ split: 'given' }, 'no train and test parts'],
  [{ split: 'view=1-6' }, 'leaves none to score'],
  [{ split: 'holdout:20' }, 'between 0 and 1'],
  [{ split: 'kfold:1' }, 'from 2 to'],
  [{ threshold: 0.3 }, 'needs two classes'],
])('planRun rejects %j', (runConfig, message) =>
  expect(() => createPlan(runConfig)).toThrow(message),
);

describe('a sweep', () => {
  test('excludes the scored items of the outer plan', () => {
    const outerPlan = createPlan({ split: 'holdout:0.3' });
    const scoredKeys = new Set(gatherValues(outerPlan.keys, getScoredRows(outerPlan)));
    const innerPlan = createInnerPlan(groupedItems, outerPlan, { seed: 0 });
    expect(innerPlan.keys.filter((key) => !scoredKeys.has(key))).toHaveLength(60 - scoredKeys.size);
    expect(innerPlan.keys).toHaveLength(60 - scoredKeys.size);
  });

  test('sets the option of the component that declares it', () => {
    const runConfig = runConfigSchema.parse({
      features: 'gray+project+standardize',
      model: 'logistic:c=2',
    });
    expect(withSweptOption(runConfig, 'C', '0.1').model.text).toBe('logistic:c=0.1');
    expect(formatFeatureConfig(withSweptOption(runConfig, 'dims', '9').features)).toBe(
      'gray+project:dims=9+standardize',
    );
    expect(() => withSweptOption(runConfig, 'k', '3')).toThrow('no option "k"');
  });
});
