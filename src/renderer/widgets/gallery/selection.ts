import { computed, shallowRef, type ComputedRef, type Ref } from 'vue';

export interface GallerySelection {
  /** Selected gallery indices, or 'all' for every item that the query matches. */
  selectedIndices: Readonly<Ref<Set<number> | 'all'>>;
  count: ComputedRef<number>;
  has(index: number): boolean;
  clear(): void;
  selectAll(): void;
  /** Moves the cursor to `index` and clears the selection. */
  moveTo(index: number): void;
  toggle(index: number): void;
  /** Selects from the range's anchor to `index`, and moves the cursor there. */
  extendTo(index: number): void;
  /** Selects the rectangle between two tiles. */
  selectRectangle(startIndex: number, endIndex: number, columnCount: number): void;
}

/** Manages a multi-item selection. While it is empty, edits apply to the item at `cursor`. */
export function useSelection(
  cursor: Ref<number>,
  itemCount: Readonly<Ref<number>>,
): GallerySelection {
  const selectedIndices = shallowRef<Set<number> | 'all'>(new Set());
  /** The latest range's anchor and end, and the indices that were selected before it. */
  let activeRange: { anchor: number; end: number; previousIndices: number[] } | null = null;

  function listSelectedIndices(): number[] {
    return selectedIndices.value === 'all'
      ? createInclusiveRange(0, itemCount.value - 1)
      : [...selectedIndices.value];
  }

  function setSelection(indices: number[] | 'all'): void {
    activeRange = null;
    selectedIndices.value = indices === 'all' ? indices : new Set(indices);
  }

  function isSelected(index: number): boolean {
    return selectedIndices.value === 'all' || selectedIndices.value.has(index);
  }

  function moveTo(index: number): void {
    setSelection([]);
    cursor.value = index;
  }

  function toggle(index: number): void {
    const previousIndices = listSelectedIndices();
    if (isSelected(index))
      setSelection(previousIndices.filter((otherIndex) => otherIndex !== index));
    else setSelection([...(previousIndices.length > 0 ? previousIndices : [cursor.value]), index]);
    cursor.value = index;
  }

  function extendTo(index: number): void {
    const { anchor, previousIndices } =
      activeRange?.end === cursor.value
        ? activeRange
        : { anchor: cursor.value, previousIndices: listSelectedIndices() };
    setSelection([...previousIndices, ...createInclusiveRange(anchor, index)]);
    activeRange = { anchor, end: index, previousIndices };
    cursor.value = index;
  }

  function selectRectangle(startIndex: number, endIndex: number, columnCount: number): void {
    const rows = createInclusiveRange(
      Math.floor(startIndex / columnCount),
      Math.floor(endIndex / columnCount),
    );
    const columns = createInclusiveRange(startIndex % columnCount, endIndex % columnCount);
    const rectangleIndices = rows.flatMap((row) =>
      columns.map((column) => row * columnCount + column),
    );
    setSelection(rectangleIndices.filter((index) => index < itemCount.value));
    cursor.value = endIndex;
  }

  return {
    selectedIndices,
    count: computed(() =>
      selectedIndices.value === 'all' ? itemCount.value : selectedIndices.value.size,
    ),
    has: isSelected,
    clear: () => setSelection([]),
    selectAll: () => setSelection('all'),
    moveTo,
    toggle,
    extendTo,
    selectRectangle,
  };
}

function createInclusiveRange(from: number, to: number): number[] {
  const start = Math.min(from, to);
  return Array.from({ length: Math.abs(to - from) + 1 }, (_, offset) => start + offset);
}
