import { InputError } from '../util/errors';
import type { Scores } from '../data/predictions';
import { formatNameList } from '../util/text';
import { REST } from './classes';
import type { TaskConfig } from './run-config';

/** Binary decision rule: predicts class index `positive` when its score is at least `minScore`. */
export interface ThresholdRule {
  positive: number;
  minScore: number;
}

/** Words that mark the negative and the positive class, alone or beside a common stem. */
const OPPOSITE_WORDS = [
  ['no', 'yes'],
  ['n', 'y'],
  ['false', 'true'],
  ['negative', 'positive'],
  ['neg', 'pos'],
  ['absent', 'present'],
  ['without', 'with'],
];
/** Names of a class that is the complement of the other class. */
const COMPLEMENT_NAMES = [REST, 'other', 'others'];
const NEGATION_PREFIXES = ['not', 'non', 'no', 'without'];

/**
 * Creates the rule for `threshold`, or returns null if it is undefined.
 *
 * @throws InputError if `positive` is not in `classes`, or if `threshold` is set and the task is
 * not binary or has no identifiable positive class.
 */
export function createThresholdRule(
  classes: string[],
  { threshold, positive }: Pick<TaskConfig, 'threshold' | 'positive'>,
): ThresholdRule | null {
  const positiveClassIndex = findPositiveClass(classes, positive);
  if (threshold === undefined) return null;
  if (classes.length !== 2) {
    throw new InputError(
      `A threshold needs two classes, and there are ${classes.length}. ` +
        `Set one against the others with the classes ${classes[positiveClassIndex ?? 0]}/${REST}.`,
    );
  }
  if (positiveClassIndex !== null) return { positive: positiveClassIndex, minScore: threshold };
  throw new InputError(
    `The threshold ${threshold} needs a positive class, and the names "${classes[0]}" and ` +
      `"${classes[1]}" do not identify one. Choose it with --positive.`,
  );
}

/**
 * Returns the index of the class `name`. Without `name`, infers the positive class of a binary task
 * from the class names (0/1, no/yes, x/rest, x/not_x), or returns null.
 *
 * @throws InputError if `name` is not in `classes`.
 */
export function findPositiveClass(classes: string[], name?: string): number | null {
  if (name !== undefined) {
    const index = classes.indexOf(name.normalize('NFC'));
    if (index >= 0) return index;
    throw new InputError(`The positive class "${name}" is not one of ${formatNameList(classes)}.`);
  }
  if (classes.length !== 2) return null;
  const candidates = [0, 1].filter((index) => isPositiveName(classes[index], classes[1 - index]));
  return candidates.length === 1 ? candidates[0] : null;
}

function isPositiveName(name: string, otherName: string): boolean {
  if (Number(name) === 1 && [0, -1].includes(Number(otherName))) return true;
  const [words, otherWords] = [name, otherName].map(
    (text): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [],
  );
  const [joinedName, otherJoinedName] = [words.join(''), otherWords.join('')];
  return (
    COMPLEMENT_NAMES.includes(otherJoinedName) ||
    NEGATION_PREFIXES.some((prefix) => otherJoinedName === prefix + joinedName) ||
    OPPOSITE_WORDS.some(
      ([negative, positive]) =>
        words.includes(positive) &&
        words.with(words.indexOf(positive), negative).join() === otherWords.join(),
    )
  );
}

export function applyThreshold<Result extends Scores>(
  scores: Result,
  rule: ThresholdRule | null,
): Result {
  if (!rule) return scores;
  const { positive, minScore } = rule;
  if (scores.kind === 'probability' && (minScore < 0 || minScore > 1)) {
    throw new InputError(`The threshold ${minScore} is not a probability. Give one from 0 to 1.`);
  }
  const predicted = scores.predicted.map((_, row) =>
    scores.values[row * 2 + positive] >= minScore ? positive : 1 - positive,
  );
  return { ...scores, predicted };
}
