import { InputError } from '../util/errors';
import { removeExtension } from '../util/path-index';

/**
 * One directory or file name of a pattern. There is one field between each pair of adjacent
 * literals.
 */
interface Segment {
  literals: string[];
  /** Field names. The name is empty for `*`, whose value is discarded. */
  fields: string[];
}

/**
 * Extracts fields from paths. The pattern matches the end of a path, ignoring case and extension.
 * @returns For each field name, one value per path; null where the path does not match.
 * @throws InputError if `pattern` is invalid.
 */
export function applyPattern(pattern: string, paths: string[]): Map<string, (string | null)[]> {
  const segments = parsePattern(pattern);
  const names = segments.flatMap(({ fields }) => fields);
  const hasExtensionField = /\.\{[^{}]*\}$|\.\*$/.test(pattern);
  const matches = paths.map((path) => {
    const stemMatch = matchPath(segments, removeExtension(path));
    return hasExtensionField ? (stemMatch ?? matchPath(segments, path)) : stemMatch;
  });
  const columns = names.map(
    (name, index) => [name, matches.map((values) => values?.[index] ?? null)] as const,
  );
  return new Map(columns.filter(([name]) => name !== ''));
}

function parsePattern(pattern: string): Segment[] {
  const createPatternError = (cause: string): InputError =>
    new InputError(`The pattern "${pattern}" ${cause}. Write one like {label}_{number}.jpg.`);
  const segments = removeExtension(pattern.normalize())
    .split('/')
    .map((segment) => {
      const tokens = segment.split(/(\{[^{}]+\}|\*)/);
      return {
        literals: tokens.filter((_, index) => index % 2 === 0).map(foldCase),
        fields: tokens
          .filter((_, index) => index % 2 === 1)
          .map((field) => field.slice(1, -1).trim()),
      };
    });
  const names = segments.flatMap(({ fields }) => fields).filter(Boolean);
  if (segments.some(({ literals }) => /[{}]/.test(literals.join('')))) {
    throw createPatternError('has a brace that encloses no name');
  }
  if (names.length === 0) throw createPatternError('names no field');
  if (new Set(names).size < names.length) throw createPatternError('names a field twice');
  if (segments.some(({ literals }) => literals.slice(1, -1).includes(''))) {
    throw createPatternError('has two fields with nothing between them');
  }
  return segments;
}

/** Converts `text` to lowercase without changing its length, so that indices stay valid. */
function foldCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}

function matchPath(segments: Segment[], path: string): string[] | null {
  const names = path.split('/').slice(-segments.length);
  if (names.length < segments.length) return null;
  const values: string[] = [];
  for (const [index, segment] of segments.entries()) {
    const segmentValues = matchName(segment, names[index]);
    if (!segmentValues) return null;
    values.push(...segmentValues);
  }
  return values;
}

/**
 * Matches one path segment. Extra separators go to the last field, unless the name ends in a
 * number, as `great_dane_12` does; then they go to the first.
 */
function matchName({ literals }: Segment, name: string): string[] | null {
  const forwardMatch = splitByLiterals(literals, name);
  const lastValue = forwardMatch?.at(-1) ?? '';
  if (/^\d/.test(lastValue) || !/\d$/.test(lastValue)) return forwardMatch;
  const reverseStrings = (texts: string[]): string[] =>
    texts.map((text) => [...text].reverse().join('')).reverse();
  const backwardMatch = reverseStrings(
    splitByLiterals(reverseStrings(literals), reverseStrings([name])[0]) ?? [],
  );
  return /^\d+$/.test(backwardMatch.at(-1) ?? '') ? backwardMatch : forwardMatch;
}

/**
 * Returns the substrings between `literals`, using the first occurrence of each, or null if `name`
 * does not match.
 */
function splitByLiterals(literals: string[], name: string): string[] | null {
  const foldedName = foldCase(name);
  const [prefix, suffix] = [literals[0], literals[literals.length - 1]];
  if (literals.length === 1) return foldedName === prefix ? [] : null;
  if (!foldedName.startsWith(prefix) || !foldedName.endsWith(suffix)) return null;
  const values: string[] = [];
  let start = prefix.length;
  for (const literal of literals.slice(1, -1)) {
    const end = foldedName.indexOf(literal, start + 1);
    if (end < 0) return null;
    values.push(name.slice(start, end));
    start = end + literal.length;
  }
  const end = name.length - suffix.length;
  return start < end ? [...values, name.slice(start, end)] : null;
}
