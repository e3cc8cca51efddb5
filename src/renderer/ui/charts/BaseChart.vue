<script setup lang="ts">
import { Chart, registerables, type ChartConfiguration } from 'chart.js';
import { onBeforeUnmount, useTemplateRef, watchPostEffect } from 'vue';
import ExportImageButton from './ExportImageButton.vue';
import { useDesignTokens } from './design-tokens';

const { config, height = 200 } = defineProps<{
  /** The accessible name of the chart. */
  label: string;
  /** Use `useDesignTokens` for dataset colors. This component themes axes, text and tooltips. */
  config: ChartConfiguration;
  height?: number;
}>();

Chart.register(...registerables);
const canvas = useTemplateRef('canvas');
const getToken = useDesignTokens();
let chart: Chart | undefined;
let appliedTheme: unknown;

function applyTheme(): void {
  const { defaults } = Chart;
  defaults.font.family = getToken.value('font');
  defaults.font.size = 11;
  defaults.color = getToken.value('text-muted');
  defaults.borderColor = getToken.value('line');
  defaults.animation = false;
  defaults.maintainAspectRatio = false;
  defaults.plugins.legend.display = false;
  defaults.plugins.tooltip.backgroundColor = getToken.value('text');
  defaults.plugins.tooltip.titleColor = getToken.value('surface');
  defaults.plugins.tooltip.bodyColor = getToken.value('surface');
  defaults.plugins.tooltip.displayColors = false;
}

watchPostEffect(() => {
  if (!canvas.value) return;
  // Copy the options, because Chart.js writes the theme's colors into them.
  const options = { ...config.options };
  if (chart && appliedTheme === getToken.value) {
    chart.data = config.data;
    chart.options = options;
    chart.update();
    return;
  }
  // Chart.js copies the defaults into its axes, so a theme change requires a new chart.
  chart?.destroy();
  applyTheme();
  appliedTheme = getToken.value;
  chart = new Chart(canvas.value, { ...config, options });
});
onBeforeUnmount(() => chart?.destroy());

defineExpose({ getChart: (): Chart | undefined => chart });
</script>

<template>
  <div class="chart" :style="{ height: `${height}px` }">
    <canvas ref="canvas" role="img" :aria-label="label" />
    <ExportImageButton class="corner" :name="label" :draw="() => canvas as HTMLCanvasElement" />
  </div>
</template>

<style scoped>
.chart {
  position: relative;
  min-width: 0;
  overflow: hidden;
}

.corner {
  top: 2px;
  right: 2px;
}
</style>
