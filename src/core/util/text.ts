let collator: Intl.Collator | undefined;

/** Compares strings in natural sort order: 1, 2, 10. */
export function compareNatural(a: string, b: string): number {
  const order = compareAsciiDifference(a, b);
  if (order !== 0) return order;
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a, b) || (a < b ? -1 : a > b ? 1 : 0);
}

const ASCII_END = 128;
/** Longer runs of digits may not be exact as numbers. */
const MAX_EXACT_DIGITS = 15;

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Returns the lowercase character code of an ASCII letter, or NaN. */
function getLetterCode(code: number): number {
  const lowercase = code | 32;
  return lowercase >= 97 && lowercase <= 122 ? lowercase : NaN;
}

/**
 * Parses the digits at `start`. Returns NaN if there are none, or a non-ASCII digit could extend
 * them.
 */
function parseDigitRun(text: string, start: number): number {
  let [end, value] = [start, 0];
  for (; isDigit(text.charCodeAt(end)); end++) value = 10 * value + text.charCodeAt(end) - 48;
  const isInexact = end === start || end - start > MAX_EXACT_DIGITS;
  const isExtended = text.charCodeAt(start - 1) >= ASCII_END || text.charCodeAt(end) >= ASCII_END;
  return isInexact || isExtended ? NaN : value;
}

/**
 * Returns the collator's order if the first difference is an ASCII letter, a number or the end of a
 * string, and otherwise 0. This covers most file names, and saves the 15 ms of creating a collator.
 */
function compareAsciiDifference(a: string, b: string): number {
  let index = 0;
  while (a.charCodeAt(index) === b.charCodeAt(index)) index++;
  const [codeA, codeB] = [a.charCodeAt(index), b.charCodeAt(index)];
  if (codeA >= ASCII_END || codeB >= ASCII_END) return 0;
  if (index === a.length || index === b.length) return Math.sign(a.length - b.length);
  let start = index;
  while (isDigit(a.charCodeAt(start - 1))) start--;
  const difference =
    getLetterCode(codeA) - getLetterCode(codeB) ||
    parseDigitRun(a, start) - parseDigitRun(b, start);
  return Math.sign(difference) || 0;
}

/** Formats an integer with thousands separators. Avoids Intl, whose first use takes 15 ms. */
export function formatCount(count: number): string {
  return count.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Formats a count with its noun, as in "1 item" or "1,200 items". */
export function formatPlural(
  count: number,
  singular: string,
  pluralForm: string = `${singular}s`,
): string {
  return `${formatCount(count)} ${count === 1 ? singular : pluralForm}`;
}

/** Formats a fraction as a percentage, and null (an undefined metric) as a dash. */
export function formatPercent(fraction: number | null, fractionDigits: number = 2): string {
  return fraction === null ? '–' : `${(fraction * 100).toFixed(fractionDigits)}%`;
}

/** Formats quoted names for a message, truncated after `maxCount`. */
export function formatNameList(names: readonly string[], maxCount: number = 12): string {
  const quotedNames = names.slice(0, maxCount).map((name) => `"${name}"`);
  const omittedCount = names.length - quotedNames.length;
  return (
    quotedNames.join(', ') + (omittedCount > 0 ? ` and ${formatCount(omittedCount)} more` : '')
  );
}

/** Formats `fraction` as a percentage short enough for a heatmap cell, without the % sign. */
export function formatShortPercent(fraction: number): string {
  const percent = fraction * 100;
  return percent < 0.05 ? '<.1' : percent.toFixed(percent < 9.95 ? 1 : 0);
}
