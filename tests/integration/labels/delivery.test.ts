import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { editRequestSchema, type Delivery, type EditRequest } from '@core/contracts/edits';
import type { Project } from '@main/project/project';
import { getInstanceId } from '@main/modules/labels/edit-delivery';
import { applyEdit } from '@main/modules/labels/labels';
import {
  applyTestEdit,
  createImageDirectory,
  getLabelsById,
  openTestProject,
} from '../../helpers/labels';

const KEY_EDIT: EditRequest = { kind: 'label', items: [0], label: 'cat' };
const QUERY_EDIT: EditRequest = { kind: 'label', items: { filters: [] }, label: 'dog' };

async function openProjectWithDelivery() {
  const project = await openTestProject(createImageDirectory(['0.png', '1.png']));
  const base = {
    instanceId: getInstanceId(project),
    labelRevision: project.labels.revision,
    imageVersion: project.manifest.source.fingerprint,
  };
  return { project, delivery: { clientId: randomUUID(), sequence: 0, base } };
}

function deliverEdit(project: Project, request: EditRequest, delivery: Delivery) {
  return applyEdit(project, editRequestSchema.parse(request), delivery);
}

test('a recovered edit needs confirmation after another client’s edit', async () => {
  const { project, delivery } = await openProjectWithDelivery();
  applyTestEdit(project, { kind: 'label', items: [0], label: 'owl' });
  expect(() => deliverEdit(project, KEY_EDIT, delivery)).toThrow('edited in the meantime');
  deliverEdit(project, KEY_EDIT, { ...delivery, overwrite: true });
  expect(getLabelsById(project)).toEqual({ '0.png': 'cat', '1.png': null });
});

test('a recovered edit of a query is applied only while the query selects the same items', async () => {
  const { project, delivery } = await openProjectWithDelivery();
  deliverEdit(project, KEY_EDIT, delivery);
  deliverEdit(project, QUERY_EDIT, { ...delivery, sequence: 1 });
  applyTestEdit(project, KEY_EDIT);
  const confirmedDelivery = { ...delivery, sequence: 2, overwrite: true };
  expect(() => deliverEdit(project, QUERY_EDIT, confirmedDelivery)).toThrow(
    'may select other items',
  );
});

test('a recovered edit is never applied to a project that was created again', async () => {
  const { project, delivery } = await openProjectWithDelivery();
  const recreatedProject = await openTestProject(project.manifest.source.path);
  expect(() => deliverEdit(recreatedProject, KEY_EDIT, { ...delivery, overwrite: true })).toThrow(
    'created again',
  );
});
