import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getValue } from '@core/data/categorical-column';
import { getItemStatus, getActiveKeys } from '@core/data/item-table';
import type { EditRequest } from '@core/contracts/edits';
import { querySchema } from '@core/query/query';
import type { Project } from '@main/project/project';
import { getQueryKeys } from '@main/modules/gallery/gallery';
import { getItemHistory, undoOrRedoEdit } from '@main/modules/labels/labels';
import {
  applyTestEdit,
  createImageDirectory,
  getLabelsById,
  openTestProject,
  writeImage,
} from '../../helpers/labels';
import * as fc from 'fast-check';

const IDS = ['cat/a.png', 'cat/b.png', 'dog/c.png', 'dog/d.png'];

const getLabels = (project: Project) => Object.values(getLabelsById(project));
const getState = ({ items }: Project) => ({
  classes: items.labels.categories,
  items: IDS.map((_, key) => [getValue(items.labels, key), getItemStatus(items, key)]),
});

test('undo and redo restore every state of any edit sequence, across a restart', async () => {
  const data = createImageDirectory(IDS);
  const name = fc.constantFrom('cat', 'dog', 'owl', '__proto__');
  const items = fc.subarray([0, 1, 2, 3]);
  const kind = fc.constant;
  const request = fc.oneof(
    fc.record({ kind: kind('label'), items, label: fc.option(name) }),
    fc.record({ kind: kind('mark'), items, mark: fc.constantFrom('unsure', 'excluded', null) }),
    fc.record({ kind: fc.constantFrom('addClass', 'deleteClass'), name }),
    fc.record({ kind: kind('renameClass'), name, to: name }),
  ) as fc.Arbitrary<EditRequest>;
  const property = fc.asyncProperty(fc.array(request, { minLength: 5 }), async (requests) => {
    const editedProject = await openTestProject(data);
    const states = [getState(editedProject)];
    for (const editRequest of requests) {
      const hasClass =
        'name' in editRequest && editedProject.items.labels.categories.includes(editRequest.name);
      if ('name' in editRequest && hasClass === (editRequest.kind === 'addClass')) {
        expect(() => applyTestEdit(editedProject, editRequest)).toThrow(editRequest.name);
        continue;
      }
      applyTestEdit(editedProject, editRequest);
      states.push(getState(editedProject));
    }
    const undoProject = await openTestProject(editedProject.directory);
    for (const state of states.toReversed()) {
      expect(getState(undoProject)).toEqual(state);
      undoOrRedoEdit(undoProject, 'undo');
    }
    const redoProject = await openTestProject(editedProject.directory);
    for (const state of states) {
      expect(getState(redoProject)).toEqual(state);
      undoOrRedoEdit(redoProject, 'redo');
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 15 });
});

test('class edits add an empty class, merge on rename and unlabel on delete', async () => {
  const project = await openTestProject(createImageDirectory(IDS));
  applyTestEdit(project, { kind: 'addClass', name: ' owl ' });
  applyTestEdit(project, { kind: 'renameClass', name: 'cat', to: 'dog' });
  expect(project.items.labels.categories).toEqual(['dog', 'owl']);
  expect(getLabels(project)).toEqual(['dog', 'dog', 'dog', 'dog']);
  applyTestEdit(project, { kind: 'label', items: [0], label: 'cat' });
  applyTestEdit(project, { kind: 'deleteClass', name: 'dog' });
  expect(getLabels(project)).toEqual(['cat', null, null, null]);
});

test('undo and redo preserve later edits from another process', async () => {
  const appProject = await openTestProject(createImageDirectory(IDS));
  const otherProject = await openTestProject(appProject.directory);
  applyTestEdit(appProject, { kind: 'label', items: [0, 1], label: 'owl' });
  applyTestEdit(otherProject, { kind: 'label', items: [1], label: 'fox', source: 'import' });
  expect(getLabels(appProject)).toEqual(['owl', 'fox', 'dog', 'dog']);
  undoOrRedoEdit(appProject, 'undo');
  expect(getLabels(otherProject)).toEqual(['cat', 'fox', 'dog', 'dog']);
  undoOrRedoEdit(appProject, 'redo');
  expect(getLabels(otherProject)).toEqual(['owl', 'fox', 'dog', 'dog']);
  expect(getItemHistory(appProject, 1)).toMatchObject({
    sourceLabel: 'cat',
    changes: [
      { source: 'person', change: { label: 'owl' } },
      { source: 'import', change: { label: 'fox' } },
    ],
  });
});

test('a rescan keeps edits and maps new files to a renamed class', async () => {
  const data = createImageDirectory(IDS);
  const project = await openTestProject(data);
  applyTestEdit(project, { kind: 'label', items: [2], label: 'owl' });
  applyTestEdit(project, { kind: 'renameClass', name: 'cat', to: 'kitten' });
  renameSync(join(data, 'dog/c.png'), join(data, 'dog/moved.png'));
  writeImage(join(data, 'cat/0.png'), 99);
  await openTestProject(project.directory);
  expect(getLabelsById(project)).toMatchObject({ 'dog/moved.png': 'owl', 'cat/0.png': 'kitten' });
});

test('excluded items are omitted from the included keys, and a query finds and restores them', async () => {
  const project = await openTestProject(createImageDirectory(IDS));
  const catQuery = { filters: [{ kind: 'label' as const, values: ['cat'] }] };
  const excludedQuery = querySchema.parse({ filters: [{ kind: 'mark', values: ['excluded'] }] });
  applyTestEdit(project, { kind: 'mark', items: catQuery, mark: 'excluded' });
  expect([...getActiveKeys(project.items)]).toEqual([2, 3]);
  expect([...getQueryKeys(project, excludedQuery)]).toEqual([0, 1]);
  applyTestEdit(project, { kind: 'mark', items: excludedQuery, mark: null });
  expect([...getActiveKeys(project.items)]).toEqual([0, 1, 2, 3]);
});
