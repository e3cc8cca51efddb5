import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeCategorical } from '@core/data/categorical-column';
import type { ItemTable } from '@core/data/item-table';
import { assignStratifiedFolds } from '@core/splits/stratified';
import { createInnerPlan } from '@core/training/validation-curve';
import type { Edit, EditSource } from '@core/labels/edit';
import { LabelState } from '@core/labels/label-state';
import { gatherValues, range, countByCode } from '@core/math/matrix/indices';
import {
  createRunPlan,
  getScoredRows,
  getTrainingRows,
  type RunPlan,
} from '@core/training/run-plan';
import { runConfigSchema, type RunConfigInput } from '@core/training/run-config';
import { excludeSweptItems } from '@core/training/sweep-holdout';
import { formatNote } from '@core/util/notes';
import { createItemTable } from '../../../helpers/items';

const ITEM_COUNT = 120;
const SPLITS = [undefined, 'kfold:3', 'holdout:0.3', 'loo'];
const fillCells = (getCell: (key: number) => string | null) =>
  Array.from(range(ITEM_COUNT), getCell);
const getClass = (key: number) => 'abc'[key % 3];
const person = fillCells((key) => `p${Math.floor(key / 4)}`);
const createPlan = (items: ItemTable, runConfig: RunConfigInput = {}) =>
  createRunPlan(items, runConfigSchema.parse(runConfig));
const getScoredKeys = (plan: RunPlan, fold?: number) => [
  ...gatherValues(plan.keys, getScoredRows(plan, fold)),
];
const getTrainingKeys = (plan: RunPlan, fold?: number) => [
  ...gatherValues(plan.keys, getTrainingRows(plan, fold)),
];
const listKeys = (start: number, end: number) => [...range(end).subarray(start)];

function createLabelEdit(keys: number[], source: EditSource = 'person', getLabel = getClass): Edit {
  return {
    kind: 'label',
    keys: Int32Array.from(keys),
    labels: encodeCategorical(keys.map(getLabel)),
    source,
  };
}

function applyEdits(items: ItemTable, edits: Edit[]): ItemTable {
  const labelState = new LabelState(items);
  for (const edit of edits) labelState.applyEdit(edit);
  return labelState.items;
}

describe('duplicates', () => {
  const duplicateGroups = range(ITEM_COUNT).map((key) => (key >= 90 ? key - 90 : key));

  test.each(SPLITS)(
    'are never in both the training and scored sets under %s, with and without the group field',
    (split) => {
      for (const group of [undefined, 'none']) {
        const plan = createPlan(
          {
            ...createItemTable(fillCells(getClass), { person }, 'person'),
            duplicateGroups,
          },
          { split, group },
        );
        for (let fold = 0; fold < plan.foldCount; fold++) {
          const [scoredKeys, trainingKeys] = [
            getScoredKeys(plan, fold),
            getTrainingKeys(plan, fold),
          ];
          const trainingDuplicateGroups = new Set(trainingKeys.map((key) => duplicateGroups[key]));
          const trainingPersons = new Set(group ? [] : trainingKeys.map((key) => person[key]));
          expect(
            scoredKeys.filter(
              (key) =>
                trainingDuplicateGroups.has(duplicateGroups[key]) ||
                trainingPersons.has(person[key]),
            ),
          ).toEqual([]);
        }
      }
    },
  );

  test.each([undefined, 'given', 'split=train'])(
    'of scored items are excluded from training under %s',
    (split) => {
      const fields = { split: fillCells((key) => (key < 100 ? 'train' : 'test')) };
      const plan = createPlan(
        { ...createItemTable(fillCells(getClass), fields), duplicateGroups },
        { split },
      );
      expect(getTrainingKeys(plan)).toEqual([...listKeys(0, 10), ...listKeys(30, 100)]);
      expect(plan.notes?.map(formatNote)).toContain('Left out 20 training copies of scored items.');
    },
  );
});

describe('labels accepted in bulk', () => {
  const unlabeledItems = createItemTable(fillCells(() => null));
  const edits = [
    createLabelEdit(listKeys(0, 30)),
    createLabelEdit(listKeys(30, 100), 'suggestion'),
  ];

  test.each(SPLITS)('are neither scored nor trained on by a scored model under %s', (split) => {
    const items = applyEdits(unlabeledItems, edits);
    const plan = createPlan(items, { split });
    for (let fold = 0; fold < plan.foldCount; fold++) {
      expect(Math.max(...getScoredKeys(plan, fold), ...getTrainingKeys(plan, fold))).toBeLessThan(
        30,
      );
    }
    expect(Math.max(...createInnerPlan(items, plan, { seed: 0 }).keys)).toBeLessThan(30);
  });

  test('train the final model, and are scored once confirmed', () => {
    const confirmations: Edit[] = [
      createLabelEdit([30]),
      createLabelEdit([31], 'suggestion'),
      { kind: 'keepLabel', keys: Int32Array.of(32), label: getClass(32) },
    ];
    const plan = createPlan(applyEdits(unlabeledItems, [...edits, ...confirmations]));
    expect(getScoredKeys(plan)).toEqual(listKeys(0, 33));
    expect(getTrainingKeys(plan)).toEqual(listKeys(0, 100));
  });

  test('train the model that ten or more check items score', () => {
    const createPlanWithValidation = (count: number) =>
      createPlan(
        applyEdits(unlabeledItems, [
          ...edits,
          createLabelEdit(listKeys(100, 100 + count), 'check'),
        ]),
      );
    expect(getScoredKeys(createPlanWithValidation(10))).toEqual(listKeys(100, 110));
    expect(getTrainingKeys(createPlanWithValidation(10), 0)).toEqual(listKeys(0, 100));
    expect(getScoredKeys(createPlanWithValidation(9))).toHaveLength(39);
  });
});

test.each([...SPLITS, 'kfold:10'])(
  'a sweep’s best value is scored on other items under %s',
  (split) => {
    const items = createItemTable(fillCells(getClass), { person }, 'person');
    const { keys } = createInnerPlan(items, createPlan(items, { split }), { seed: 0 });
    for (const seed of [0, 1]) {
      const choice = { owner: 'knn', option: 'k', value: '3', keys };
      const scoredKeys = getScoredKeys(
        excludeSweptItems(createPlan(items, { split, seed }), [choice]),
      );
      expect(scoredKeys.filter((key) => keys.includes(key))).toEqual([]);
      if (seed === 0) expect(scoredKeys).toHaveLength(ITEM_COUNT - keys.length);
    }
  },
);

describe('folds', () => {
  test('of unedited data are the stratified folds of its labels', () => {
    for (const groupField of [null, 'person']) {
      const items = createItemTable(fillCells(getClass), { person }, groupField);
      const { labels, groups, foldIndices } = createPlan(items, { seed: 3, classes: 'c/a' });
      expect(foldIndices).toEqual(assignStratifiedFolds(labels, groups, 5, 3));
    }
  });

  test('stay stratified when items are labeled and relabeled one at a time', () => {
    const edits = [
      ...listKeys(0, ITEM_COUNT).map((key) => createLabelEdit([key])),
      ...listKeys(0, 10).map((key) => createLabelEdit([3 * key], 'person', () => 'new')),
    ];
    const items = applyEdits(createItemTable(fillCells(() => null)), edits);
    const plan = createPlan(items);
    for (let fold = 0; fold < 5; fold++) {
      const [, ...counts] = countByCode(gatherValues(plan.labels, getScoredRows(plan, fold)), 4);
      expect(counts).toEqual([8, 8, 2]);
    }
    expect(createPlan(items, { seed: 1 }).foldIndices).not.toEqual(plan.foldIndices);
  });

  test('change only for the edited item or its group', async () => {
    const step = fc.record({
      kind: fc.constantFrom('label', 'bulk', 'clear', 'exclude', 'include', 'rename'),
      key: fc.nat(ITEM_COUNT - 1),
      classIndex: fc.nat(2),
    });
    const options = fc.record({
      seed: fc.nat(99),
      split: fc.constantFrom(undefined, 'holdout:0.3'),
      grouping: fc.constantFrom('none', 'person', 'copies'),
      selection: fc.constantFrom('all', 'classes', 'where'),
    });
    const property = fc.property(
      options,
      fc.array(step, { maxLength: 15 }),
      (sampledOptions, steps) => {
        const { seed, split, grouping, selection } = sampledOptions;
        const groupSize = grouping === 'none' ? 1 : 4;
        const labelState = new LabelState({
          ...createItemTable(
            fillCells((key) => (key < 90 ? getClass(key) : null)),
            { person },
            grouping === 'person' ? 'person' : null,
          ),
          duplicateGroups: range(ITEM_COUNT).map((key) =>
            grouping === 'copies' ? key - (key % 4) : key,
          ),
        });
        const names = ['a', 'b', 'c'];
        const getFolds = () => {
          const classes = selection === 'classes' ? `${names[0]}/rest` : undefined;
          const where = selection === 'where' ? [`label!=${names[1]}`] : [];
          const { keys, foldIndices } = createPlan(labelState.items, {
            seed,
            split,
            classes,
            where,
          });
          return new Map(Array.from(keys, (key, row) => [key, foldIndices[row]]));
        };
        for (const [index, { kind, key, classIndex }] of steps.entries()) {
          const previousFolds = getFolds();
          const [keys, name] = [Int32Array.of(key), names[classIndex]];
          if (kind === 'rename') {
            names[classIndex] = `${key % 2 ? 'z' : '0'}${index}`;
            labelState.applyEdit({ kind: 'renameClass', name, to: names[classIndex] });
          } else if (kind === 'label')
            labelState.applyEdit(createLabelEdit([key], 'person', () => name));
          else if (kind === 'bulk')
            labelState.applyEdit(createLabelEdit([key, key], 'suggestion', () => name));
          else if (kind === 'clear')
            labelState.applyEdit(createLabelEdit([key], 'person', () => ''));
          else
            labelState.applyEdit({
              kind: 'mark',
              keys,
              mark: kind === 'exclude' ? 'excluded' : null,
            });
          const isUnrelated = (otherKey: number) =>
            kind === 'rename' || Math.floor(otherKey / groupSize) !== Math.floor(key / groupSize);
          const movedEntries = [...getFolds()].filter(
            ([otherKey, fold]) => previousFolds.get(otherKey) !== fold,
          );
          expect(movedEntries.filter(([otherKey]) => isUnrelated(otherKey))).toEqual([]);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
