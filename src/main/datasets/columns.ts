import { encodeCategorical, MISSING, type CategoricalColumn } from '@core/data/categorical-column';

/**
 * Encodes `entries[position]` for each of `positions` as a categorical column. A negative position
 * gives a missing value.
 */
export function encodeAndGather(
  entries: readonly (string | null | undefined)[],
  positions: Int32Array,
): CategoricalColumn {
  const { categories, codes } = encodeCategorical(entries);
  return { categories, codes: gatherCodes(codes, positions) };
}

/** Gathers the column's entries at `positions`. A negative position gives a missing value. */
export function reorderColumn(
  { categories, codes }: CategoricalColumn,
  positions: Int32Array,
): CategoricalColumn {
  return { categories, codes: gatherCodes(codes, positions) };
}

function gatherCodes(codes: Int32Array, positions: Int32Array): Int32Array {
  const gatheredCodes = new Int32Array(positions.length);
  for (let index = 0; index < gatheredCodes.length; index++) {
    gatheredCodes[index] = positions[index] < 0 ? MISSING : codes[positions[index]];
  }
  return gatheredCodes;
}
