import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { InputError } from '@core/util/errors';
import type { Delivery, editRequestSchema } from '@core/contracts/edits';
import { runTransaction } from '../../storage/database/database';
import type { Project } from '../../project/project';
import { readSetting, writeSetting } from '../../storage/key-value-store';
import { INSTANCE_ID_SETTING } from '../../storage/codecs/saved-state';

/**
 * Returns an id that changes when a project is deleted and recreated, which invalidates its item
 * keys. The project id stays the same.
 */
export function getInstanceId(project: Project): string {
  const createId = (): string => {
    const id = randomUUID();
    writeSetting(project.database, INSTANCE_ID_SETTING, id);
    return id;
  };
  return (
    readInstanceId(project) ??
    runTransaction(project.database, () => readInstanceId(project) ?? createId())
  );
}

function readInstanceId({ database }: Project): string | undefined {
  return readSetting(database, INSTANCE_ID_SETTING);
}

/** Throws an InputError if `request` may no longer mean what it did at `base`. */
export function validateDeliveryBase(
  project: Project,
  request: z.output<typeof editRequestSchema>,
  { clientId, base, overwrite }: Delivery,
): void {
  if (!base) return;
  if (base.instanceId !== readInstanceId(project)) {
    throw new InputError('The project was created again in the meantime, so its items differ.');
  }
  const { revision } = project.labels;
  const clientEditCount = project.labels.countDeliveredEdits(clientId, base.labelRevision);
  const wasEdited = revision - base.labelRevision !== clientEditCount;
  const isQueryTarget = 'items' in request && !Array.isArray(request.items);
  if (isQueryTarget && (wasEdited || base.imageVersion !== project.manifest.source.fingerprint)) {
    throw new InputError(
      'The project changed in the meantime, so the filter of an edit may select other items.',
    );
  }
  if (wasEdited && !overwrite) {
    throw new InputError('The project was edited in the meantime. Try again to apply them on top.');
  }
}
