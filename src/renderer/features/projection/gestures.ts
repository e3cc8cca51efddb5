import type { Point } from '@core/analysis/projection/points';
import { clamp } from '@vueuse/core';
import { computed, ref, shallowRef, type Ref, type ShallowRef } from 'vue';
import { usePanZoom } from '../../ui/pan-zoom';
import {
  getRevealOffset,
  toDataDistance,
  toPixel,
  toDataPoint,
  toView,
  type Plot,
} from './viewport';

interface GestureOptions {
  canvas: Readonly<Ref<HTMLElement | null>>;
  area: Readonly<Ref<Omit<Plot, 'view'>>>;
  onLasso(lassoVertices: Point[]): void;
  onPick(point: Point): void;
}

export interface Gestures {
  plot: Readonly<Ref<Plot>>;
  /** The data coordinates of the pointer, or of the keyboard crosshair. */
  hoverPoint: ShallowRef<Point | null>;
  /** The vertices of the lasso in progress. */
  lassoVertices: ShallowRef<Point[]>;
  isKeyboardActive: Ref<boolean>;
  /** Whether an unmodified drag pans the map. */
  isPanMode: Ref<boolean>;
  zoom(direction: number): void;
  resetZoom(): void;
  revealPoint(point: Point): void;
  listeners: object;
}

/** In pixels. */
const DRAG_THRESHOLD = 5;
const KEY_STEP = 24;
const FINE_KEY_STEP = 4;
const ZOOM_STEP = 1.6;
const MAX_SCALE = 2000;
const WHEEL_RATE = 0.002;
const DIRECTION_BY_KEY = new Map<string, Point>([
  ['ArrowLeft', { x: -1, y: 0 }],
  ['ArrowRight', { x: 1, y: 0 }],
  ['ArrowUp', { x: 0, y: 1 }],
  ['ArrowDown', { x: 0, y: -1 }],
]);

/** Translates pointer and keyboard events into zooming, panning, and lasso and point selection. */
export function useGestures({ canvas, area, onLasso, onPick }: GestureOptions): Gestures {
  const hoverPoint = shallowRef<Point | null>(null);
  const lassoVertices = shallowRef<Point[]>([]);
  const isKeyboardActive = ref(false);
  const isPanMode = ref(false);
  let dragState: { start: Point; isPan: boolean; hasMoved: boolean } | null = null;

  const isPanGesture = (event: MouseEvent | TouchEvent): boolean =>
    isPanMode.value || event.shiftKey || ('button' in event && event.button !== 0);
  const { transform, zoomBy, panBy, resetZoom } = usePanZoom(canvas, {
    maxScale: MAX_SCALE,
    getViewport: () => ({ ...area.value, top: 0 }),
    filter: (event) => event.type === 'wheel' || isPanGesture(event),
    getWheelRate: () => WHEEL_RATE,
  });
  const plot = computed(() => ({ ...area.value, view: toView(area.value, transform.value) }));

  const getEventPoint = ({ offsetX, offsetY }: MouseEvent): Point =>
    toDataPoint(plot.value, { x: offsetX, y: offsetY });
  const revealPoint = (point: Point): void => panBy(...getRevealOffset(plot.value, point));

  function getViewCenter(): Point {
    const { left, bottom, size } = plot.value.view;
    return { x: left + size / 2, y: bottom + size / 2 };
  }

  function zoom(direction: number): void {
    const { x, y } = toPixel(plot.value, hoverPoint.value ?? getViewCenter());
    zoomBy(ZOOM_STEP ** direction, [x, y]);
  }

  function commitSelection(point: Point): void {
    if (lassoVertices.value.length >= 2) onLasso([...lassoVertices.value, point]);
    else onPick(point);
    lassoVertices.value = [];
  }

  function handlePointerDown(event: PointerEvent): void {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    // Leaves the canvas unfocused, so that the arrow keys still control the gallery.
    (document.activeElement as HTMLElement | null)?.blur();
    const isPan = isPanGesture(event);
    const start = { x: event.offsetX, y: event.offsetY };
    dragState = { start, isPan, hasMoved: false };
    lassoVertices.value = isPan ? [] : [getEventPoint(event)];
  }

  function handlePointerMove(event: PointerEvent): void {
    const point = getEventPoint(event);
    isKeyboardActive.value = false;
    hoverPoint.value = dragState ? null : point;
    if (!dragState) return;
    const { start } = dragState;
    dragState.hasMoved ||=
      Math.hypot(event.offsetX - start.x, event.offsetY - start.y) > DRAG_THRESHOLD;
    if (!dragState.isPan && dragState.hasMoved)
      lassoVertices.value = [...lassoVertices.value, point];
  }

  function handlePointerUp(event: PointerEvent): void {
    if (dragState && event.button === 0 && !(dragState.isPan && dragState.hasMoved))
      commitSelection(getEventPoint(event));
    dragState = null;
  }

  function cancelGesture(): void {
    dragState = null;
    lassoVertices.value = [];
    hoverPoint.value = null;
    isKeyboardActive.value = false;
  }

  function moveCrosshair(point: Point): void {
    isKeyboardActive.value = true;
    hoverPoint.value = { x: clamp(point.x, 0, 1), y: clamp(point.y, 0, 1) };
    revealPoint(hoverPoint.value);
  }

  function handleKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    const point = hoverPoint.value ?? getViewCenter();
    const arrowDirection = DIRECTION_BY_KEY.get(key);
    const step = toDataDistance(plot.value, event.shiftKey ? FINE_KEY_STEP : KEY_STEP);
    if (arrowDirection)
      moveCrosshair({
        x: point.x + arrowDirection.x * step.x,
        y: point.y + arrowDirection.y * step.y,
      });
    else if (key === ' ') lassoVertices.value = [...lassoVertices.value, point];
    else if (key === 'Enter') commitSelection(point);
    else if (['-', '+', '='].includes(key)) zoom(key === '-' ? -1 : 1);
    else if (key === 'Home') resetZoom();
    else if (key === 'Escape' && lassoVertices.value.length > 0) lassoVertices.value = [];
    else if (key === 'Escape') (event.target as HTMLElement).blur();
    else return;
    event.preventDefault();
  }

  const preventDefault = (event: Event): void => event.preventDefault();
  const listeners = {
    pointerdown: handlePointerDown,
    pointermove: handlePointerMove,
    pointerup: handlePointerUp,
    pointercancel: cancelGesture,
    pointerleave: () => (hoverPoint.value = null),
    mousedown: preventDefault,
    contextmenu: preventDefault,
    keydown: handleKeyDown,
    focus: () => moveCrosshair(getViewCenter()),
    blur: cancelGesture,
  };
  return {
    plot,
    hoverPoint,
    lassoVertices,
    isKeyboardActive,
    isPanMode,
    zoom,
    resetZoom,
    revealPoint,
    listeners,
  };
}
