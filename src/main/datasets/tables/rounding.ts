import type { ColumnPair } from './pair-columns';

/** Rounds `value` to an integer after multiplying it by 10 to the power of `decimals`. */
type RoundingMode = (value: number, decimals: number) => number;

/** Programs disagree on the digits after this many. */
const MAX_SIGNIFICANT_DIGITS = 12;
/** The limit of `toFixed`. */
const MAX_DECIMALS = 100;
const PRECISION_SAMPLE_SIZE = 2000;
/** Fewer values may all be round by chance, so they do not show a column's precision. */
const MIN_PRECISION_SAMPLE_SIZE = 20;

const isTie = (scaledValue: number): boolean => Math.abs((scaledValue % 1) - 0.5) < 1e-6;

/** How a non-negative tie is rounded by C's `printf`, by a spreadsheet and by NumPy. */
export const ROUNDING_MODES: RoundingMode[] = [
  (value, decimals) => {
    const scaledValue = value * 10 ** decimals;
    if (!isTie(scaledValue) || decimals < 0) return Math.round(scaledValue);
    const isExactTie = Number.isInteger(value * 2 ** (decimals + 1));
    return isExactTie
      ? roundHalfEven(scaledValue)
      : Math.round(+value.toFixed(decimals) * 10 ** decimals);
  },
  (value, decimals) => Math.round(value * 10 ** decimals + 1e-6),
  (value, decimals) => roundHalfEven(value * 10 ** decimals),
];

function roundHalfEven(scaledValue: number): number {
  return scaledValue % 1 === 0.5 ? 2 * Math.round(scaledValue / 2) : Math.round(scaledValue);
}

/**
 * Rounds both columns to the lower of their precisions. Returns `pair` itself if it has only
 * integers.
 */
export function roundPair(pair: ColumnPair, round: RoundingMode): ColumnPair {
  const hasOnlyIntegers = pair.every(
    ({ values }) => !values.some((value) => Math.abs(value % 1) > 0),
  );
  if (hasOnlyIntegers) return pair;
  const precisions = pair.map(({ values }) => measurePrecision(values));
  const decimals = Math.min(MAX_DECIMALS, ...precisions.map((precision) => precision.decimals));
  const significantDigits = Math.min(
    MAX_SIGNIFICANT_DIGITS,
    ...precisions.map((precision) => precision.digits),
  );
  const roundValue = (value: number): number => {
    if (value === 0 || !Number.isFinite(value)) return value;
    const magnitude = Math.abs(value);
    const decimalCount = Math.min(
      decimals,
      significantDigits - 1 - Math.floor(Math.log10(magnitude)),
    );
    const integer = Math.sign(value) * round(magnitude, decimalCount);
    return decimalCount < 0 ? integer * 10 ** -decimalCount : integer / 10 ** decimalCount;
  };
  return pair.map((column) => ({ ...column, values: column.values.map(roundValue) })) as ColumnPair;
}

/** Measures the maximum decimal places and significant digits in a sample of `values`. */
function measurePrecision(values: Float64Array): { decimals: number; digits: number } {
  const precision = { decimals: 0, digits: 1 };
  const stride = Math.ceil(values.length / PRECISION_SAMPLE_SIZE);
  let sampleSize = 0;
  for (let row = 0; row < values.length; row += stride) {
    if (!Number.isFinite(values[row])) continue;
    sampleSize++;
    const [mantissa, exponent] = Math.abs(values[row]).toExponential().split('e');
    const digits = mantissa.replace('.', '').length;
    const integerDigits = Number(exponent) + 1;
    precision.digits = Math.max(precision.digits, digits, integerDigits);
    precision.decimals = Math.max(precision.decimals, digits - integerDigits);
  }
  const isReliable = sampleSize >= MIN_PRECISION_SAMPLE_SIZE;
  return isReliable ? precision : { decimals: Infinity, digits: Infinity };
}
