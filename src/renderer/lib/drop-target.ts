import { defineStore } from 'pinia';
import { onScopeDispose, shallowRef } from 'vue';

interface DropTarget {
  /** Describes the expected file, such as "File of scores". */
  label: string;
  onDrop(path: string): void;
}

/** Holds the active drop target. While it is null, a dropped file is opened instead. */
export const useDropTargetStore = defineStore('drop', () => ({
  target: shallowRef<DropTarget | null>(null),
}));

/** Routes files dropped on the window to `target` until the calling component unmounts. */
export function useDropTarget(target: DropTarget): void {
  const dropTargetStore = useDropTargetStore();
  dropTargetStore.target = target;
  onScopeDispose(() => dropTargetStore.target === target && (dropTargetStore.target = null));
}
