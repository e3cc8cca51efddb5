<script setup lang="ts">
import type { ChartConfiguration } from 'chart.js';
import { computed } from 'vue';
import BaseChart from './BaseChart.vue';
import { useDesignTokens } from './design-tokens';

const { losses } = defineProps<{ losses: number[] }>();
const getToken = useDesignTokens();

const config = computed<ChartConfiguration>(() => ({
  type: 'line',
  data: {
    datasets: [
      {
        label: 'Loss',
        data: losses.map((loss, index) => ({ x: index + 1, y: loss })),
        borderColor: getToken.value('accent'),
        backgroundColor: getToken.value('accent-soft'),
        borderWidth: 2,
        pointRadius: 0,
        fill: true,
      },
    ],
  },
  options: {
    interaction: { mode: 'index', intersect: false },
    scales: {
      x: {
        type: 'linear',
        bounds: 'data',
        title: { display: true, text: 'Step' },
        grid: { display: false },
        ticks: { precision: 0, maxTicksLimit: 8 },
      },
      y: { beginAtZero: true, title: { display: true, text: 'Loss' }, ticks: { maxTicksLimit: 5 } },
    },
  },
}));
</script>

<template>
  <BaseChart label="Training loss at each step" :config="config" :height="180" />
</template>
