import { MISSING_CELLS } from './cells';
import type { DelimitedText } from './delimited-rows';

/**
 * Returns the missing-value markers, such as `NA`, that are literal values in this file. Offdiag's
 * exports indicate this by quoting them. Quotes are ignored if the header is quoted too, or if the
 * word also occurs unquoted.
 */
export function findLiteralWords({ text, delimiter }: DelimitedText): string[] {
  if (!text.includes('"') || text.startsWith('"')) return [];
  const separators = [delimiter, '\n'];
  const isUnquoted = (word: string): boolean =>
    separators.some(
      (leadingSeparator) =>
        text.endsWith(leadingSeparator + word) ||
        separators.some((trailingSeparator) =>
          text.includes(leadingSeparator + word + trailingSeparator),
        ),
    );
  return [...MISSING_CELLS].filter(
    (word) => word && text.includes(`"${word}"`) && !isUnquoted(word),
  );
}
