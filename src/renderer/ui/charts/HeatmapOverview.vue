<script setup lang="ts">
import { formatCount } from '@core/util/text';
import { computed, useTemplateRef, watchPostEffect } from 'vue';
import type { HeatmapCells } from './heatmap';
import { useDesignTokens } from './design-tokens';

const { cells, order, origin, visibleCount } = defineProps<{
  cells: HeatmapCells;
  order: number[];
  origin: { row: number; column: number };
  visibleCount: number;
}>();
const emit = defineEmits<{ center: [row: number, column: number] }>();

const MAX_CANVAS_SIZE = 120;
const MIN_OPACITY = 0.25;

const canvas = useTemplateRef('canvas');
const getToken = useDesignTokens();
const canvasSize = computed(() => Math.min(order.length, MAX_CANVAS_SIZE));

// Max-pool the cells by magnitude, so that an isolated error stays visible.
const intensities = computed(() => {
  const size = canvasSize.value;
  const pooledIntensities = new Float32Array(size * size);
  const pixelIndices = order.map((_, index) => Math.floor((index * size) / order.length));
  order.forEach((label, row) =>
    order.forEach((predicted, column) => {
      const intensity = cells.getIntensity(label, predicted) ?? 0;
      const pixelIndex = pixelIndices[row] * size + pixelIndices[column];
      if (Math.abs(intensity) > Math.abs(pooledIntensities[pixelIndex]))
        pooledIntensities[pixelIndex] = intensity;
    }),
  );
  return pooledIntensities;
});

watchPostEffect(() => {
  const context = canvas.value?.getContext('2d');
  if (!context) return;
  const size = canvasSize.value;
  const [errorColor, correctColor] = ['heat-error', 'heat-right'].map(getToken.value);
  context.clearRect(0, 0, size, size);
  intensities.value.forEach((intensity, pixelIndex) => {
    if (intensity === 0) return;
    context.fillStyle = intensity < 0 ? correctColor : errorColor;
    context.globalAlpha = Math.max(Math.abs(intensity), MIN_OPACITY);
    context.fillRect(pixelIndex % size, Math.floor(pixelIndex / size), 1, 1);
  });
});

const viewportStyle = computed(() => {
  const toPercent = (classCount: number): string => `${(classCount / order.length) * 100}%`;
  return {
    top: toPercent(origin.row),
    left: toPercent(origin.column),
    width: toPercent(visibleCount),
    height: toPercent(visibleCount),
  };
});

function dragViewport(event: PointerEvent): void {
  if (event.buttons !== 1 || !canvas.value) return;
  canvas.value.setPointerCapture(event.pointerId);
  const scale = order.length / canvas.value.clientWidth;
  emit('center', Math.floor(event.offsetY * scale), Math.floor(event.offsetX * scale));
}
</script>

<template>
  <div class="row overview">
    <div class="map">
      <canvas
        ref="canvas"
        :width="canvasSize"
        :height="canvasSize"
        role="img"
        aria-label="The whole matrix"
        @pointerdown="dragViewport"
        @pointermove="dragViewport"
      />
      <span class="frame" :style="viewportStyle" />
    </div>
    <p class="hint">
      The frame shows {{ visibleCount }} of {{ formatCount(order.length) }} classes. Drag it to see
      the others.
    </p>
  </div>
</template>

<style scoped>
.overview {
  gap: 12px;
}

.map {
  position: relative;
  flex: none;
  outline: 1px solid var(--line);
  background: var(--heat-empty);
}

canvas {
  display: block;
  width: 120px;
  height: 120px;
  cursor: crosshair;
  image-rendering: pixelated;
}

.frame {
  position: absolute;
  outline: 2px solid var(--accent);
  pointer-events: none;
}
</style>
