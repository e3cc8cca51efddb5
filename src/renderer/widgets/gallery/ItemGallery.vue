<script setup lang="ts">
import { Check } from '@lucide/vue';
import type { ProjectView, RunSummary } from '@core/contracts/types';
import { useElementSize, useEventListener, useLocalStorage } from '@vueuse/core';
import { computed, useId, useTemplateRef, watch, watchEffect } from 'vue';
import { useGalleryShortcuts } from './gallery-shortcuts';
import type { PagedItems } from './paged-items';
import ItemTile from './ItemTile.vue';
import type { GallerySelection } from './selection';
import { getVisibleColumnNames, computeTileLayout } from './tile-layout';
import { useVirtualRows } from './virtual-rows';

const { project, pagedItems, selection } = defineProps<{
  project: ProjectView;
  run: RunSummary | null;
  pagedItems: PagedItems;
  selection: GallerySelection;
}>();
const cursor = defineModel<number>('cursor', { required: true });
const emit = defineEmits<{ enlarge: [] }>();

const id = useId();
const scroller = useTemplateRef('scroller');
const { width } = useElementSize(scroller);
const zoomLevel = useLocalStorage('gallery-zoom', 0);
const isTable = computed(() => project.mediaType === 'rows');
const layout = computed(() => computeTileLayout(project, width.value, zoomLevel.value));
const columnCount = computed(() => layout.value.columnCount);
const rowHeight = computed(() => layout.value.rowHeight);
const rowCount = computed(() => Math.ceil(pagedItems.itemCount.value / columnCount.value));
const { height, range, visibleRowCount, scrollToRow } = useVirtualRows(
  scroller,
  rowCount,
  rowHeight,
);

const visibleCells = computed(() => {
  const startIndex = range.value.first * columnCount.value;
  const endIndex = Math.min(range.value.end * columnCount.value, pagedItems.itemCount.value);
  return Array.from({ length: width.value > 0 ? endIndex - startIndex : 0 }, (_, offset) => ({
    index: startIndex + offset,
    item: pagedItems.getItem(startIndex + offset),
  }));
});
const isCursorRendered = computed(() =>
  visibleCells.value.some(({ index }) => index === cursor.value),
);
const columnNames = computed(() =>
  getVisibleColumnNames(
    project,
    pagedItems.getItem(cursor.value)?.cells ??
      visibleCells.value.find(({ item }) => item)?.item?.cells ??
      null,
    width.value,
  ),
);

watchEffect(() =>
  pagedItems.requestRange(
    range.value.first * columnCount.value,
    range.value.end * columnCount.value,
    cursor.value,
  ),
);
watch(
  [cursor, columnCount, () => width.value > 0, () => JSON.stringify(pagedItems.loadedQuery.value)],
  () => scrollToRow(Math.floor(cursor.value / columnCount.value)),
  { flush: 'post' },
);

useGalleryShortcuts({
  cursor,
  zoom: zoomLevel,
  selection,
  itemCount: pagedItems.itemCount,
  columnCount,
  visibleRowCount,
  togglePreview: () => emit('enlarge'),
});

let dragStartIndex: number | null = null;
useEventListener(['pointerup', 'pointercancel'], () => (dragStartIndex = null));

function handlePointerDown(index: number, event: PointerEvent): void {
  if (event.shiftKey) selection.extendTo(index);
  else if (event.ctrlKey || event.metaKey) selection.toggle(index);
  else selection.moveTo((dragStartIndex = index));
}

/** Extends the drag selection. Ignores events without movement, which scrolling can cause. */
function handlePointerMove(index: number, { movementX, movementY }: PointerEvent): void {
  if (dragStartIndex === null || index === cursor.value || (!movementX && !movementY)) return;
  selection.selectRectangle(dragStartIndex, index, columnCount.value);
}
</script>

<template>
  <div
    class="gallery"
    :class="{ rows: isTable }"
    :style="{ '--image-aspect': layout.aspectRatio, '--cells': Math.max(columnNames.length, 1) }"
  >
    <div v-if="isTable" class="headings table-row hint" aria-hidden="true">
      <span>id</span>
      <span v-for="name in columnNames" :key="name" class="line-clamp-2" :title="name">{{
        name
      }}</span>
      <span>label</span>
    </div>
    <div
      ref="scroller"
      class="scroller"
      role="listbox"
      aria-label="Gallery"
      tabindex="0"
      aria-multiselectable="true"
      :aria-activedescendant="isCursorRendered ? `${id}-${cursor}` : undefined"
    >
      <div class="content" :style="{ height: `${height}px` }">
        <div
          class="slots"
          :style="{
            top: `${range.top}px`,
            gridTemplateColumns: `repeat(${columnCount}, minmax(0, 1fr))`,
            gridAutoRows: `${rowHeight}px`,
            columnGap: `${layout.gap}px`,
          }"
        >
          <div
            v-for="{ index, item } in visibleCells"
            :id="`${id}-${index}`"
            :key="index"
            class="slot"
            :class="{ current: index === cursor, selected: selection.has(index) }"
            role="option"
            :aria-selected="selection.count.value > 0 ? selection.has(index) : index === cursor"
            :aria-posinset="index + 1"
            :aria-setsize="pagedItems.itemCount.value"
            :data-id="item?.id"
            :title="item?.id ?? 'Loading'"
            @pointerdown.left="handlePointerDown(index, $event)"
            @pointermove="handlePointerMove(index, $event)"
            @dblclick="emit('enlarge')"
          >
            <template v-if="item">
              <ItemTile
                :key="item.key"
                :project="project"
                :run="run"
                :item="item"
                :column-names="columnNames"
                ><slot :item="item"
              /></ItemTile>
              <Check v-if="!isTable && selection.has(index)" class="checkmark" />
            </template>
            <div v-else class="placeholder" />
          </div>
        </div>
      </div>
    </div>
  </div>
</template>

<style scoped>
.gallery {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}

.scroller,
.headings {
  padding: 0 6px 0 var(--gutter);
  scrollbar-gutter: stable;
}

.scroller {
  flex: 1;
  overflow: hidden auto;
  overflow-anchor: none;
  outline: none;
}

.content {
  position: relative;
  overflow-y: clip;
}

.slots {
  position: absolute;
  display: grid;
  width: 100%;
}

.slot {
  position: relative;
  padding-top: 5px;
  cursor: pointer;
  user-select: none;
}

.slot :deep(.thumbnail) {
  outline: 1px solid var(--line);
}

.slot:hover :deep(.thumbnail) {
  outline: 2px solid var(--line-strong);
}

.slot.selected :deep(.thumbnail) {
  outline: 4px solid var(--accent);
  outline-offset: -3px;
}

.slot .checkmark {
  position: absolute;
  top: 11px;
  right: 6px;
  width: 18px;
  height: 18px;
  padding: 3px;
  border-radius: 50%;
  background: var(--accent-fill);
  color: var(--on-accent);
  stroke-width: 3.5;
}

.slot.current :deep(.thumbnail) {
  box-shadow:
    0 0 0 2px var(--surface),
    0 0 0 4px var(--accent);
}

.placeholder {
  border-radius: var(--radius);
  background: var(--surface-sunken);
  aspect-ratio: var(--image-aspect);
}

.rows .placeholder {
  aspect-ratio: auto;
}

.rows :deep(.table-row) {
  display: grid;
  grid-template-columns: 48px repeat(var(--cells), minmax(0, 1fr)) 176px;
  gap: 10px;
  align-items: center;
  height: 100%;
}

.gallery .headings {
  flex: none;
  height: 36px;
  line-height: 1.2;
  padding-inline: 24px 14px;
  overflow: hidden;
  border-bottom: 1px solid var(--line);
}

.rows .slot {
  padding: 0 8px;
  border-bottom: 1px solid var(--line);
}

.rows .slot:is(.current, .selected) {
  background: var(--accent-soft);
}

.rows .slot.current {
  box-shadow: inset 2px 0 var(--accent);
}
</style>
