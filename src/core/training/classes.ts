import { MISSING } from '../data/categorical-column';
import { InputError } from '../util/errors';
import { compareNatural, formatNameList } from '../util/text';
import { escapeSeparators, splitEscaped, unescapeSeparators } from '../util/escapes';

export const REST = 'rest';

export interface ClassMap {
  classes: string[];
  /** The class index of each label, or `MISSING` if the label is excluded. */
  classByLabel: Int32Array;
}

/** The classes of a run that selects or merges labels. */
export interface ClassConfig {
  /** The labels of each class. `REST` stands for every label that is not named. */
  groups: string[][];
  /** The user's spelling, for display only. */
  text: string;
}

/** Assigns `labels` to the classes of `config`. Without it, each label is a class. */
export function mapClasses(labels: string[], config: ClassConfig | undefined): ClassMap {
  const text = config?.text;
  if (config && config.groups.length < 2) {
    throw new InputError(`"${text}" is one class. Separate classes with /, as in 0/1 or 5/rest.`);
  }
  const labelGroups = config?.groups ?? labels.map((label) => [label]);
  const classes = labelGroups.map((names) => names.join(',')).sort(compareNatural);
  const classIndexByName = new Map(classes.map((name, index) => [name, index]));
  const labelIndexByName = new Map(labels.map((name, index) => [name, index]));
  const classByLabel = new Int32Array(labels.length).fill(MISSING);
  let restClassIndex = MISSING;
  for (const names of labelGroups) {
    const targetClassIndex = classIndexByName.get(names.join(',')) ?? MISSING;
    for (const name of names) {
      const label = labelIndexByName.get(name);
      if (label === undefined && name === REST) restClassIndex = targetClassIndex;
      else if (label === undefined) {
        throw new InputError(
          `The classes "${text}" name "${name}", but the labels are ${formatNameList(labels)}.`,
        );
      } else if (classByLabel[label] === MISSING) classByLabel[label] = targetClassIndex;
      else throw new InputError(`The classes "${text}" name "${name}" twice. Name it once.`);
    }
  }
  return {
    classes,
    classByLabel: classByLabel.map((targetClassIndex) =>
      targetClassIndex === MISSING ? restClassIndex : targetClassIndex,
    ),
  };
}

/** Parses `0/1`, `4,7/5,6` or `5/rest`. It never throws; `mapClasses` validates the result. */
export function parseClassConfig(text: string): ClassConfig {
  const groups = splitEscaped(text, '/').map((part) =>
    splitEscaped(part, ',').map((name) => unescapeSeparators(name.trim()).normalize('NFC')),
  );
  return { groups, text };
}

export function createClassConfig(groups: string[][]): ClassConfig {
  return { groups, text: groups.map((labels) => labels.map(escapeSeparators).join(',')).join('/') };
}
