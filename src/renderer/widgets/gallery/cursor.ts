import { ref, watch, type Ref } from 'vue';
import { z } from 'zod';
import { useNavigation } from '../../lib/navigation';
import { usePersistedState } from '../../stores/persisted-state';
import type { PagedItems } from './paged-items';

/**
 * Returns the index of a gallery's current item. It is restored from the persisted item key, and
 * resets to 0 when the query changes.
 */
export function useCursor(
  { loadedQuery, keys, itemCount }: PagedItems,
  runId: number | undefined,
): Ref<number> {
  const cursor = ref(0);
  const stateName = `cursor/${useNavigation().screenName ?? 'data'}/${runId}`;
  const cursorState = usePersistedState(stateName, z.object({ key: z.int() }), { key: -1 });
  watch(
    () => loadedQuery.value && JSON.stringify(loadedQuery.value),
    (_, previousQuery) =>
      (cursor.value = previousQuery ? 0 : Math.max(0, keys.value.indexOf(cursorState.value.key))),
  );
  // When the same query is reloaded, keep the cursor on the same item.
  watch(
    keys,
    (currentKeys, previousKeys) => {
      const newIndex = currentKeys.indexOf(previousKeys[cursor.value]);
      if (newIndex >= 0) cursor.value = newIndex;
    },
    { flush: 'sync' },
  );
  watch(itemCount, () => (cursor.value = Math.max(0, Math.min(cursor.value, itemCount.value - 1))));
  watch([cursor, keys], () => (cursorState.value.key = keys.value[cursor.value] ?? -1), {
    flush: 'post',
  });
  return cursor;
}
