import { InputError } from '../../util/errors';

export type DecimalMark = 'point' | 'comma';

export const MISSING_CELLS = new Set('|?|NA|N/A|n/a|#N/A|<NA>|NaN|nan|NULL|null|\\N'.split('|'));
/**
 * Markers that mean a missing value in a numeric column, but may be a category in other columns.
 */
const MISSING_NUMBER_PATTERN = /^([-–—.]+|none|na|n\.a\.|nil|missing|unknown|#[A-Z/0]+[!?])$/i;

export function isMissing(cell: string): boolean {
  return MISSING_CELLS.has(cell);
}

export function isMissingNumber(cell: string): boolean {
  return isMissing(cell) || MISSING_NUMBER_PATTERN.test(cell);
}

/** Normalizes a name for comparison, ignoring case, whitespace and punctuation. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}#]/gu, '');
}

/**
 * Normalizes a category so that `Yes` equals `yes.`. A single or repeated letter keeps its case, so
 * `a` and `A`, or `Aa` and `aa`, stay distinct.
 */
export function normalizeCategory(value: string): string {
  return /^(.)\1*$/i.test(value) ? value : value.normalize('NFKC').toLowerCase().replace(/\.$/, '');
}

const PLAIN_NUMBER_PATTERN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED_NUMBER_PATTERNS = {
  point: /^[+-]?[1-9]\d{0,2}(([,\s'’]\d{3})+|(,\d\d)+,\d{3})(\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}([.\s'’]\d{3})+(,\d*)?$/,
};
const CURRENCY_PATTERN = /\s?\p{Sc}\s?/u;

/**
 * Parses a spreadsheet number such as `1.234,5`, `12%`, `$3`, `(4)` or `-inf`. Returns NaN for
 * other text.
 */
export function parseNumber(cell: string, decimalMark: DecimalMark = 'point'): number {
  if (decimalMark === 'point' && PLAIN_NUMBER_PATTERN.test(cell)) return Number(cell);
  if (cell.length > 40) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(cell)) return cell.startsWith('-') ? -Infinity : Infinity;
  let text = cell
    .normalize('NFKC')
    .replace(CURRENCY_PATTERN, '')
    .replace('−', '-')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
  const isPercent = text.endsWith('%');
  if (isPercent) text = text.slice(0, -1).trimEnd();
  if (GROUPED_NUMBER_PATTERNS[decimalMark].test(text)) {
    text = text.replace(decimalMark === 'point' ? /[,\s'’]/g : /[.\s'’]/g, '');
  }
  if (decimalMark === 'comma') text = text.includes('.') ? '' : text.replace(',', '.');
  return PLAIN_NUMBER_PATTERN.test(text) ? Number(text) / (isPercent ? 100 : 1) : NaN;
}

export function isNumber(cell: string): boolean {
  return !Number.isNaN(parseNumber(cell)) || !Number.isNaN(parseNumber(cell, 'comma'));
}

/** Thrown when a cell such as `1,234` could mean 1.234 or 1234, and no other cell resolves it. */
export class AmbiguousDecimalError extends InputError {
  constructor(cell: string) {
    super(`it is unclear whether the mark in "${cell}" is decimal or groups thousands`);
  }
}

/** Returns the decimal mark of most unambiguous cells, or null in a tie. */
function detectColumnDecimalMark(cells: readonly string[]): DecimalMark | null {
  const countByMark = { point: 0, comma: 0 };
  for (const cell of cells) {
    if (!cell.includes('.') && !cell.includes(',')) continue;
    const isPointNumber = !Number.isNaN(parseNumber(cell));
    const isCommaNumber = !Number.isNaN(parseNumber(cell, 'comma'));
    if (isPointNumber !== isCommaNumber && ++countByMark[isPointNumber ? 'point' : 'comma'] === 20)
      break;
  }
  if (countByMark.point === countByMark.comma) return null;
  return countByMark.point > countByMark.comma ? 'point' : 'comma';
}

/**
 * Detects the table's decimal mark, which is the default for columns whose own cells are ambiguous.
 * @throws AmbiguousDecimalError if a numeric column needs a mark and no column determines one.
 */
export function detectDecimalMark(columns: readonly string[][], delimiter: string): DecimalMark {
  const columnMarks = columns.map(detectColumnDecimalMark);
  const commaCount = columnMarks.filter((mark) => mark === 'comma').length;
  const pointCount = columnMarks.filter((mark) => mark === 'point').length;
  if (commaCount + pointCount > 0) return commaCount > pointCount ? 'comma' : 'point';
  // A point is a likely thousands separator only if the delimiter is a semicolon.
  const ambiguousPattern = delimiter === ';' ? /\d[.,]\d/ : /\d,\d/;
  for (const cells of columns) {
    const cell = cells.find((text) => ambiguousPattern.test(text));
    if (cell && cells.every((text) => isMissingNumber(text) || isNumber(text))) {
      throw new AmbiguousDecimalError(cell);
    }
  }
  return 'point';
}

/**
 * Parses a column, with NaN for missing or nonnumeric cells. `decimalMark` applies if the cells do not
 * determine a mark.
 */
export function parseNumbers(cells: readonly string[], decimalMark: DecimalMark): Float64Array {
  const mark = detectColumnDecimalMark(cells) ?? decimalMark;
  const numbers = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) numbers[row] = parseNumber(cells[row], mark);
  return numbers;
}
