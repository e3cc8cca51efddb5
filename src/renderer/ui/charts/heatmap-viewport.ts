import { clamp } from '@vueuse/core';
import { computed, reactive, ref, watch } from 'vue';
import { MAX_UNZOOMED_CLASS_COUNT, type HeatmapCells, type HeatmapSelection } from './heatmap';

/** The number of visible classes at each zoom level. */
const VISIBLE_COUNT_BY_ZOOM = [6, 10, 16, 24, 40];

/** The visible square region of a heatmap. */
export interface HeatmapViewport {
  /** All class indices, in display order for both rows and columns. */
  order: number[];
  visibleCount: number;
  origin: { row: number; column: number };
  rows: number[];
  columns: number[];
  /** The selection's indices in `order`; -1 is the header row or column. */
  selectedPosition: { row: number; column: number };
  canZoomIn: boolean;
  canZoomOut: boolean;
  /** Zooms in (`step` = -1) or out (`step` = 1) by one level. */
  zoom(step: number): void;
  centerOn(row: number, column: number): void;
  /** Orders class `index` first, then the others by confusion with it. Null restores the order. */
  focusClass(index: number | null): void;
}

export function useHeatmapViewport(
  getCells: () => HeatmapCells,
  getBaseOrder: () => number[] | undefined,
  getSelectedCell: () => HeatmapSelection,
): HeatmapViewport {
  const zoomLevel = ref(1);
  const focusedClass = ref<number | null>(null);
  const origin = ref({ row: 0, column: 0 });
  const order = computed(() => {
    const baseOrder = getBaseOrder() ?? [...getCells().classes.keys()];
    return focusedClass.value === null
      ? baseOrder
      : orderByConfusion(focusedClass.value, baseOrder, getCells());
  });
  const visibleCount = computed(() => {
    const { length } = order.value;
    return length <= MAX_UNZOOMED_CLASS_COUNT
      ? length
      : Math.min(length, VISIBLE_COUNT_BY_ZOOM[zoomLevel.value]);
  });
  const selectedPosition = computed(() => ({
    row: order.value.indexOf(getSelectedCell().label ?? -1),
    column: order.value.indexOf(getSelectedCell().predicted ?? -1),
  }));

  function moveTo(row: number, column: number): void {
    const maxOffset = order.value.length - visibleCount.value;
    origin.value = { row: clamp(row, 0, maxOffset), column: clamp(column, 0, maxOffset) };
  }

  // Scroll by one if `index` is adjacent to the viewport; center it if it is farther away.
  function computeScrollOffset(start: number, index: number): number {
    const nearestStart = index < 0 ? start : clamp(start, index - visibleCount.value + 1, index);
    return Math.abs(nearestStart - start) > 1 ? index - (visibleCount.value >> 1) : nearestStart;
  }

  watch(
    selectedPosition,
    ({ row, column }) => {
      const top = computeScrollOffset(origin.value.row, row);
      // When a row is selected, scroll to the diagonal, since most of its errors are near it.
      const hasScrolledToRow = column < 0 && top !== origin.value.row;
      moveTo(top, hasScrolledToRow ? top : computeScrollOffset(origin.value.column, column));
    },
    { immediate: true },
  );

  function zoom(step: number): void {
    const previousCount = visibleCount.value;
    zoomLevel.value += step;
    const shift = (previousCount - visibleCount.value) >> 1;
    const computeZoomOffset = (start: number, index: number): number =>
      index >= start && index < start + previousCount
        ? computeScrollOffset(start + shift, index)
        : start + shift;
    const { row, column } = selectedPosition.value;
    moveTo(
      computeZoomOffset(origin.value.row, row),
      computeZoomOffset(origin.value.column, column),
    );
  }

  const getVisibleClasses = (start: number): number[] =>
    order.value.slice(start, start + visibleCount.value);
  return reactive({
    order,
    visibleCount,
    origin,
    selectedPosition,
    rows: computed(() => getVisibleClasses(origin.value.row)),
    columns: computed(() => getVisibleClasses(origin.value.column)),
    canZoomIn: computed(() => zoomLevel.value > 0),
    canZoomOut: computed(
      () =>
        zoomLevel.value < VISIBLE_COUNT_BY_ZOOM.length - 1 &&
        visibleCount.value < order.value.length,
    ),
    zoom,
    centerOn: (row: number, column: number) =>
      moveTo(row - (visibleCount.value >> 1), column - (visibleCount.value >> 1)),
    focusClass(index: number | null) {
      focusedClass.value = index;
      moveTo(0, 0);
    },
  });
}

function orderByConfusion(
  index: number,
  order: number[],
  { getIntensity }: HeatmapCells,
): number[] {
  const computeConfusion = (otherIndex: number): number =>
    Math.abs(getIntensity(index, otherIndex) ?? 0) + Math.abs(getIntensity(otherIndex, index) ?? 0);
  return [
    index,
    ...order
      .filter((otherIndex) => otherIndex !== index)
      .sort((a, b) => computeConfusion(b) - computeConfusion(a)),
  ];
}
