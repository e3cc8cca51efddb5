import { clamp, useElementSize, useEventListener } from '@vueuse/core';
import { computed, ref, type ComputedRef, type Ref } from 'vue';

// Browsers cap an element's height: Chromium at 33 million device pixels, Firefox at 17 million.
const MAX_CONTENT_HEIGHT = 8_000_000;
const OVERSCAN_ROW_COUNT = 2;

export interface VirtualRows {
  /** Height of the scrolled content, in pixels. */
  height: ComputedRef<number>;
  /** The rows to render, [`first`, `end`), and the pixel offset `top` of the first. */
  range: ComputedRef<{ first: number; end: number; top: number }>;
  visibleRowCount: ComputedRef<number>;
  scrollToRow(row: number): void;
}

/**
 * Virtualizes a list of fixed-height rows. Above `MAX_CONTENT_HEIGHT`, the scroll offset is scaled.
 */
export function useVirtualRows(
  scroller: Readonly<Ref<HTMLElement | null>>,
  rowCount: Readonly<Ref<number>>,
  rowHeight: Readonly<Ref<number>>,
): VirtualRows {
  const { height: viewportHeight } = useElementSize(scroller);
  const scrollTop = ref(0);
  const fullHeight = computed(() => rowCount.value * rowHeight.value);
  const height = computed(() => Math.min(fullHeight.value, MAX_CONTENT_HEIGHT));
  const scale = computed(() =>
    fullHeight.value > MAX_CONTENT_HEIGHT
      ? (fullHeight.value - viewportHeight.value) / (MAX_CONTENT_HEIGHT - viewportHeight.value)
      : 1,
  );
  const offset = computed(() => scrollTop.value * scale.value);
  const visibleRowCount = computed(() =>
    Math.max(1, Math.floor(viewportHeight.value / rowHeight.value)),
  );

  const range = computed(() => {
    const topRow = Math.floor(offset.value / rowHeight.value);
    const startRow = clamp(topRow - OVERSCAN_ROW_COUNT, 0, rowCount.value);
    const endRow = Math.min(
      topRow + visibleRowCount.value + 1 + OVERSCAN_ROW_COUNT,
      rowCount.value,
    );
    return {
      first: startRow,
      end: endRow,
      top: Math.round(scrollTop.value - offset.value + startRow * rowHeight.value),
    };
  });

  function updateScrollTop(): void {
    scrollTop.value = scroller.value?.scrollTop ?? 0;
  }

  function scrollTo(targetOffset: number): void {
    scroller.value?.scrollTo({ top: targetOffset / scale.value });
    updateScrollTop();
  }

  function scrollToRow(row: number): void {
    const top = row * rowHeight.value;
    scrollTo(clamp(offset.value, Math.min(top, top + rowHeight.value - viewportHeight.value), top));
  }

  useEventListener(scroller, 'scroll', updateScrollTop, { passive: true });
  // Keep the wheel's scroll speed independent of `scale`.
  useEventListener(
    () => (scale.value > 1 ? scroller.value : null),
    'wheel',
    (event: WheelEvent) => {
      event.preventDefault();
      scrollTo(offset.value + event.deltaY);
    },
    { passive: false },
  );

  return { height, range, visibleRowCount, scrollToRow };
}
