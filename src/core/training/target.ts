import { REST } from './classes';
import type { TaskConfig } from './run-config';

/**
 * Describes what `runConfig` predicts if its classes are not the project's labels: another field,
 * or merged classes. Returns null if they are the labels, or a subset of them.
 */
export function describeOtherTarget(
  runConfig: Pick<TaskConfig, 'label' | 'classes'>,
  project: { labelField: string | null; fields: { name: string }[]; classes: { name: string }[] },
): string | null {
  const requestedField = runConfig.label?.trim().normalize('NFC');
  if (requestedField !== undefined) {
    // As in `findColumn`, an exact name wins over one in another letter case.
    const names = project.fields.map(({ name }) => name);
    const field = names.includes(requestedField)
      ? requestedField
      : names.find((name) => name.toLowerCase() === requestedField.toLowerCase());
    const isLabel = field === undefined ? requestedField === 'label' : field === project.labelField;
    if (!isLabel) return `the field “${field ?? requestedField}”`;
  }
  if (runConfig.classes === undefined) return null;
  const hasRestClass = project.classes.some(({ name }) => name === REST);
  const isMerged = runConfig.classes.groups.some(
    (members) => members.length > 1 || (members[0] === REST && !hasRestClass),
  );
  return isMerged ? 'merged classes' : null;
}
