import { ref, watch, type Ref } from 'vue';
import type { z } from 'zod';
import { useNavigation } from '../lib/navigation';
import { parseStoredJson } from '../lib/stored-json';
import { useViewStateStore } from './view-state-store';

/**
 * Returns a ref whose JSON value is persisted in the open project under `name`.
 *
 * @param initialValue Used if no value is stored, or if the stored one does not match `schema`.
 */
export function usePersistedState<Schema extends z.ZodObject>(
  name: string,
  schema: Schema,
  initialValue: z.output<Schema>,
): Ref<z.output<Schema>> {
  const viewStateStore = useViewStateStore();
  const projectId = useNavigation().projectId ?? '';
  const storedValue = parseStoredJson(viewStateStore.getState(projectId, name), schema);
  const state = ref(storedValue ?? JSON.parse(JSON.stringify(initialValue))) as Ref<
    z.output<Schema>
  >;
  watch(
    () => JSON.stringify(state.value),
    (json) => viewStateStore.setState(projectId, name, json),
    { flush: 'sync' },
  );
  return state;
}
