/** The number of items after the current one that retraining does not reorder. */
export const PINNED_ITEM_COUNT = 7;
/** The model retrains after this many items, or sooner if the user pauses. */
export const RETRAIN_INTERVAL = 5;
export const VALIDATION_INTERVAL = 10;

/**
 * Returns a copy of `keys` in which those of `promotedKeys` at index `start` or later are moved to
 * `start`, in the order of `promotedKeys`.
 */
export function moveKeysToFront(
  keys: Int32Array,
  start: number,
  promotedKeys: readonly number[],
): Int32Array {
  const [REQUESTED, MATCHED] = [1, 2];
  const states = new Uint8Array(Math.max(0, ...promotedKeys) + 1);
  for (const key of promotedKeys) states[key] = REQUESTED;
  const result = keys.slice();
  let end = keys.length;
  for (let index = keys.length - 1; index >= start; index--) {
    const key = keys[index];
    if (key < states.length && states[key] === REQUESTED) states[key] = MATCHED;
    else result[--end] = key;
  }
  const movedKeys = promotedKeys.filter((key) => states[key] === MATCHED);
  result.set(movedKeys, end - movedKeys.length);
  return result;
}
