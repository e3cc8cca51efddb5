<script setup lang="ts">
import { findRowIndex } from '@core/data/predictions';
import { findRowsInEllipse, findRowsInPolygon } from '@core/analysis/projection/picking';
import type { Point } from '@core/analysis/projection/points';
import { gatherValues } from '@core/math/matrix/indices';
import { Hand, Maximize, ZoomIn, ZoomOut } from '@lucide/vue';
import type { ProjectView, RunSummary } from '@core/contracts/types';
import { useDevicePixelRatio, useElementSize } from '@vueuse/core';
import { computed, useTemplateRef, watch, watchPostEffect } from 'vue';
import BaseButton from '../../ui/BaseButton.vue';
import ExportImageButton from '../../ui/charts/ExportImageButton.vue';
import { useDesignTokens } from '../../ui/charts/design-tokens';
import { renderMapExport } from './export-map';
import { useGestures } from './gestures';
import HoverCard from './HoverCard.vue';
import { AXIS_MARGINS, drawMap, type MapRenderState } from './draw-map';
import { getPoint, type Scene } from './scene';
import { toDataDistance, toPixel } from './viewport';

const { scene, axes, regions, highlightMask, cursorKey, caption } = defineProps<{
  project: ProjectView;
  run: RunSummary | null;
  scene: Scene;
  axes: MapRenderState['axes'];
  regions: MapRenderState['regions'];
  highlightMask: MapRenderState['highlightMask'];
  /** The item under the gallery's cursor. */
  cursorKey: number | null;
  caption: string;
}>();
const emit = defineEmits<{ select: [title: string, keys: number[]] }>();

/** In pixels. */
const HOVER_RADIUS = 12;
const PICK_RADIUS = 24;
const MAX_PICKED_COUNT = 60;

const canvas = useTemplateRef('canvas');
const { width, height } = useElementSize(useTemplateRef<HTMLElement>('frame'));
const { pixelRatio } = useDevicePixelRatio();
const getToken = useDesignTokens();
const size = computed(() => ({ width: Math.floor(width.value), height: Math.floor(height.value) }));
const area = computed(() => {
  const { left, bottom } = axes.length > 0 ? AXIS_MARGINS : { left: 0, bottom: 0 };
  const { width, height } = size.value;
  return { left, width: width - left, height: height - bottom };
});
const {
  plot,
  hoverPoint,
  lassoVertices,
  isKeyboardActive,
  isPanMode,
  zoom,
  resetZoom,
  revealPoint,
  listeners,
} = useGestures({
  canvas,
  area,
  onLasso: (vertices) =>
    selectRows('lasso', findRowsInPolygon(scene.points, scene.drawOrder, vertices).sort()),
  onPick: (point) =>
    selectRows(
      'around a point',
      Int32Array.from(findNearbyRows(point, PICK_RADIUS, MAX_PICKED_COUNT)),
    ),
});
const renderState = computed(() => ({
  scene,
  plot: plot.value,
  axes,
  regions,
  highlightMask,
  getToken: getToken.value,
}));

watchPostEffect(() => {
  if (!canvas.value || Math.min(plot.value.width, plot.value.height) < 1) return;
  for (const dimension of ['width', 'height'] as const) {
    const pixelLength = Math.round(size.value[dimension] * pixelRatio.value);
    if (canvas.value[dimension] !== pixelLength) canvas.value[dimension] = pixelLength;
  }
  const context = canvas.value.getContext('2d', { willReadFrequently: true });
  drawMap(context as CanvasRenderingContext2D, renderState.value, pixelRatio.value);
});

function findNearbyRows(center: Point, radius: number, maxCount: number): number[] {
  return findRowsInEllipse(scene.points, scene.drawOrder, {
    center,
    radii: toDataDistance(plot.value, radius),
    maxCount,
  });
}

function selectRows(title: string, rows: Int32Array): void {
  emit('select', title, Array.from(gatherValues(scene.points.keys, rows)));
}

const hoveredItem = computed(() => {
  const [row] = hoverPoint.value ? findNearbyRows(hoverPoint.value, HOVER_RADIUS, 1) : [];
  if (row === undefined) return null;
  const { x, y } = toPixel(plot.value, getPoint(scene.points, row));
  // Opens the card toward the center, so that it stays inside the plot.
  const getCardOffset = (position: number, length: number): string =>
    position > length / 2 ? 'calc(-100% - 12px)' : '12px';
  const translate = `${getCardOffset(x, width.value)} ${getCardOffset(y, height.value)}`;
  return { key: scene.points.keys[row], x, y, style: { left: `${x}px`, top: `${y}px`, translate } };
});
const cursorPoint = computed(() => {
  const row = cursorKey === null ? -1 : findRowIndex(scene.points, cursorKey);
  return row < 0 ? null : getPoint(scene.points, row);
});
const cursorPosition = computed(() => cursorPoint.value && toPixel(plot.value, cursorPoint.value));
const crosshairPosition = computed(
  () => isKeyboardActive.value && hoverPoint.value && toPixel(plot.value, hoverPoint.value),
);
const vertices = computed(() =>
  [
    ...lassoVertices.value,
    ...(hoverPoint.value && lassoVertices.value.length > 0 ? [hoverPoint.value] : []),
  ]
    .map((vertex) => toPixel(plot.value, vertex))
    .map(({ x, y }) => `${x},${y}`)
    .join(' '),
);

watch(() => scene.points, resetZoom);

/** Brings the gallery's cursor into view. */
function revealCursor(): void {
  if (cursorPoint.value) revealPoint(cursorPoint.value);
}

defineExpose({ revealCursor });
</script>

<template>
  <div class="map stack">
    <div ref="frame" class="frame">
      <canvas
        ref="canvas"
        role="application"
        aria-label="Map of the items"
        aria-describedby="map-help"
        tabindex="0"
        :class="{ panning: isPanMode }"
        :style="{ width: `${size.width}px`, height: `${size.height}px` }"
        v-on="listeners"
      />
      <svg>
        <polygon v-if="vertices" class="lasso" :points="vertices" />
        <g
          v-if="cursorPosition"
          role="img"
          aria-label="The gallery’s cursor"
          :transform="`translate(${cursorPosition.x} ${cursorPosition.y})`"
        >
          <circle class="halo" r="8" />
          <circle class="cursor" r="8" />
        </g>
        <circle v-if="hoveredItem" :cx="hoveredItem.x" :cy="hoveredItem.y" r="5.5" />
        <path
          v-if="crosshairPosition"
          :d="`M${crosshairPosition.x - 14} ${crosshairPosition.y}h28m-14 -14v28`"
        />
      </svg>
      <HoverCard
        v-if="hoveredItem"
        :project="project"
        :run="run"
        :item-key="hoveredItem.key"
        :style="hoveredItem.style"
      />
      <ExportImageButton
        class="corner"
        name="Map"
        :draw="() => renderMapExport(renderState, size, caption)"
      />
    </div>
    <div class="row tools">
      <p id="map-help" class="hint grow line-clamp-2">
        {{
          isKeyboardActive
            ? 'Arrows aim, Space sets a corner, Enter selects. + and − zoom, Esc leaves.'
            : `Drag to ${isPanMode ? 'move' : 'lasso, Shift-drag to move'}, scroll to zoom.`
        }}
      </p>
      <BaseButton
        :kind="isPanMode ? 'primary' : 'quiet'"
        :icon="Hand"
        label="Drag to move"
        :aria-pressed="isPanMode"
        @click="isPanMode = !isPanMode"
      />
      <BaseButton kind="quiet" :icon="ZoomOut" label="Zoom out" data-repeats @click="zoom(-1)" />
      <BaseButton kind="quiet" :icon="ZoomIn" label="Zoom in" data-repeats @click="zoom(1)" />
      <BaseButton kind="quiet" :icon="Maximize" label="Show the whole map" @click="resetZoom" />
    </div>
  </div>
</template>

<style scoped>
.map {
  gap: 4px;
}

.frame {
  position: relative;
  flex: 1;
}

.frame > canvas,
.frame > svg {
  position: absolute;
}

canvas {
  cursor: crosshair;
  touch-action: none;
}

canvas.panning {
  cursor: grab;
}

.frame > svg {
  width: 100%;
  height: 100%;
  fill: none;
  stroke: var(--text);
  stroke-width: 1.5;
  pointer-events: none;
}

.lasso {
  fill: var(--accent);
  fill-opacity: 0.1;
  stroke: var(--accent);
  stroke-dasharray: 5 3;
}

.halo {
  stroke: var(--surface);
  stroke-width: 6;
}

.cursor {
  stroke-width: 2.5;
}

.corner {
  top: 6px;
  right: 6px;
}

.tools {
  gap: 2px;
  height: 36px;
}
</style>
