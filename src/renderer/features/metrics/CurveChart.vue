<script setup lang="ts">
import type { CurvePoint } from '@core/metrics/curves';
import type { ChartConfiguration, Point } from 'chart.js';
import { computed, useTemplateRef } from 'vue';
import BaseChart from '../../ui/charts/BaseChart.vue';
import { useDesignTokens } from '../../ui/charts/design-tokens';
import { createPercentAxis, type CurvePlot } from './curve-plots';

const { plot, points, currentPoint } = defineProps<{
  plot: CurvePlot;
  points: CurvePoint[];
  currentPoint: CurvePoint | null;
}>();
const emit = defineEmits<{ move: [threshold: number] }>();

const baseChart = useTemplateRef('baseChart');
const getToken = useDesignTokens();
const toChartPoint = (point: CurvePoint, lineIndex: number): Point => ({
  x: plot.x(point),
  y: plot.lines[lineIndex].y(point),
});
const traces = computed(() =>
  plot.lines.map((_, lineIndex) => points.map((point) => toChartPoint(point, lineIndex))),
);

const config = computed<ChartConfiguration>(() => ({
  type: 'scatter',
  data: {
    datasets: plot.lines.flatMap(({ title, color }, lineIndex) => [
      {
        data: currentPoint ? [toChartPoint(currentPoint, lineIndex)] : [],
        clip: false as const,
        pointRadius: 6,
        borderWidth: 2.5,
        borderColor: getToken.value(color),
        backgroundColor: getToken.value('surface'),
      },
      {
        label: title,
        data: plot.origin ? [plot.origin, ...traces.value[lineIndex]] : traces.value[lineIndex],
        showLine: true,
        clip: 2,
        pointRadius: 0,
        borderWidth: 2,
        borderDash: lineIndex > 0 ? [5, 3] : [],
        borderColor: getToken.value(color),
        backgroundColor: 'transparent',
      },
    ]),
  },
  options: {
    events: [],
    layout: { padding: { top: 8, right: 8 } },
    scales: { x: plot.xAxis, y: createPercentAxis(plot.yTitle) },
    plugins: {
      legend: {
        display: plot.lines.length > 1,
        labels: { boxHeight: 0, boxWidth: 20, filter: ({ text }) => Boolean(text) },
      },
    },
  },
}));

/**
 * Emits the threshold of the point nearest to the pointer. With several lines, the distance is
 * measured along x only.
 */
function handleDrag(event: PointerEvent): void {
  const chart = baseChart.value?.getChart();
  if (event.buttons !== 1 || !chart || event.target !== chart.canvas) return;
  chart.canvas.setPointerCapture(event.pointerId);
  const { x: xScale, y: yScale } = chart.scales;
  const distances = traces.value[0].map(({ x, y }) =>
    Math.hypot(
      xScale.getPixelForValue(x ?? 0) - event.offsetX,
      plot.lines.length > 1 ? 0 : yScale.getPixelForValue(y ?? 0) - event.offsetY,
    ),
  );
  const nearestPoint = points[distances.indexOf(Math.min(...distances))];
  if (nearestPoint) emit('move', nearestPoint.threshold);
}
</script>

<template>
  <BaseChart
    ref="baseChart"
    class="curve"
    :label="plot.label"
    :config="config"
    :height="plot.lines.length > 1 ? 210 : 190"
    @pointerdown="handleDrag"
    @pointermove="handleDrag"
  />
</template>

<style scoped>
.curve {
  cursor: crosshair;
  touch-action: none;
}
</style>
