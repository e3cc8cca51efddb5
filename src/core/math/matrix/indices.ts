/** Returns 0, 1, …, count − 1. */
export function range(count: number): Int32Array {
  const indices = new Int32Array(count);
  for (let index = 0; index < count; index++) indices[index] = index;
  return indices;
}

/** Returns `values[index]` for each of `indices`. */
export function gatherValues(values: Int32Array, indices: Int32Array): Int32Array {
  const gatheredValues = new Int32Array(indices.length);
  for (let index = 0; index < indices.length; index++)
    gatheredValues[index] = values[indices[index]];
  return gatheredValues;
}

/**
 * Returns the indices that satisfy `predicate`. The built-in typed array `filter` is several times
 * slower.
 */
export function filterIndices(
  indices: Int32Array,
  predicate: (index: number) => boolean,
): Int32Array {
  const filteredIndices = new Int32Array(indices.length);
  let count = 0;
  for (let position = 0; position < indices.length; position++)
    if (predicate(indices[position])) filteredIndices[count++] = indices[position];
  return filteredIndices.slice(0, count);
}

/** Counts the occurrences of each code in [0, size). Negative codes are ignored. */
export function countByCode(codes: Int32Array, codeCount: number): Int32Array {
  const counts = new Int32Array(codeCount);
  for (let index = 0; index < codes.length; index++) if (codes[index] >= 0) counts[codes[index]]++;
  return counts;
}

/**
 * Returns, for each code in [0, size), the ascending indices at which it occurs. Negative codes are
 * ignored.
 */
export function groupIndicesByCode(codes: Int32Array, codeCount: number): Int32Array[] {
  const lists = Array.from(countByCode(codes, codeCount), (count) => new Int32Array(count));
  const cursors = new Int32Array(codeCount);
  for (let index = 0; index < codes.length; index++) {
    if (codes[index] >= 0) lists[codes[index]][cursors[codes[index]]++] = index;
  }
  return lists;
}

/**
 * Counts the elements of the ascending array `sortedValues` that are less than `value`, by binary search.
 */
export function countBelow(sortedValues: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = sortedValues.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sortedValues[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the maximum code plus 1, or 0 if there is no nonnegative code. */
export function getCodeCount(codes: Int32Array): number {
  let maxCode = -1;
  for (let index = 0; index < codes.length; index++)
    if (codes[index] > maxCode) maxCode = codes[index];
  return maxCode + 1;
}

/** Returns the minimum and maximum, ignoring NaN. */
export function computeExtent(values: Float64Array): [number, number] {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max];
}
