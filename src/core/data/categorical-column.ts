import { compareNatural } from '../util/text';

/** A dictionary-encoded string column with one entry per item. */
export interface CategoricalColumn {
  /** The distinct values, in natural sort order. */
  categories: string[];
  /** For each item key, an index into `categories`, or `MISSING`. */
  codes: Int32Array;
}

export const MISSING = -1;

/** Dictionary-encodes `entries`. Empty strings, null and undefined become `MISSING`. */
export function encodeCategorical(
  entries: readonly (string | null | undefined)[],
): CategoricalColumn {
  const distinctValues = new Set<string>();
  for (const entry of entries) if (entry) distinctValues.add(entry);
  const categories = [...distinctValues].sort(compareNatural);
  const codeByCategory = new Map(categories.map((value, code) => [value, code]));
  const codes = new Int32Array(entries.length);
  for (let key = 0; key < codes.length; key++)
    codes[key] = codeByCategory.get(entries[key] ?? '') ?? MISSING;
  return { categories, codes };
}

/** Returns the category of item `key`, or null if it is missing. */
export function getValue(column: CategoricalColumn, key: number): string | null {
  return column.categories[column.codes[key]] ?? null;
}
