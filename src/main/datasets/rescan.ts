import { filterIndices, range } from '@core/math/matrix/indices';

/**
 * A matching criterion: items with equal values match. Null excludes an item from this criterion.
 */
export interface ItemMatcher {
  getPreviousValue(key: number): string | number | null;
  getCurrentValue(position: number): string | number | null;
}

/**
 * Matches rescanned items to previous keys. Each matcher, in order, pairs the items that are still
 * unmatched. The remaining items get new keys.
 *
 * @returns By item key: the index of the current item, or -1 if it is missing.
 */
export function matchRescannedItems(
  previousCount: number,
  currentCount: number,
  matchers: ItemMatcher[],
): Int32Array {
  const positions = new Int32Array(previousCount + currentCount).fill(-1);
  const isMatched = new Uint8Array(currentCount);
  for (const { getPreviousValue, getCurrentValue } of matchers) {
    const unmatchedKeysByValue = new Map<string | number | null, number[]>();
    for (let key = previousCount - 1; key >= 0; key--) {
      const matchValue = positions[key] < 0 ? getPreviousValue(key) : null;
      if (matchValue === null) continue;
      if (!unmatchedKeysByValue.has(matchValue)) unmatchedKeysByValue.set(matchValue, []);
      unmatchedKeysByValue.get(matchValue)?.push(key);
    }
    for (let position = 0; position < currentCount; position++) {
      const key = isMatched[position]
        ? undefined
        : unmatchedKeysByValue.get(getCurrentValue(position))?.pop();
      if (key === undefined) continue;
      positions[key] = position;
      isMatched[position] = 1;
    }
  }
  let keyCount = previousCount;
  for (let position = 0; position < currentCount; position++) {
    if (!isMatched[position]) positions[keyCount++] = position;
  }
  return positions.slice(0, keyCount);
}

export function findMissingKeys(positions: Int32Array): Int32Array {
  return filterIndices(range(positions.length), (key) => positions[key] < 0);
}
