<script setup lang="ts">
import { SIGNIFICANCE_LEVEL, type Slice } from '@core/analysis/slices/discovery';
import { formatInterval, formatPValue } from '@core/report/statistics-text';
import { formatCount, formatPercent } from '@core/util/text';
import { computed, ref } from 'vue';
import MoreButton from '../../ui/MoreButton.vue';
import MetricFilterButton from './MetricFilterButton.vue';
import { createSliceFilter, MISCLASSIFIED_FILTER } from '../../widgets/gallery/gallery-filters';

const { slices, overallErrorRate, initialCount } = defineProps<{
  slices: Slice[];
  /** The run's error rate, drawn as a reference line across the bars. */
  overallErrorRate: number;
  /** The number of slices shown until the user expands the list. */
  initialCount: number;
  /** Whether to prefix each slice with its dimension, for lists that mix dimensions. */
  showsDimension?: boolean;
}>();

const isExpanded = ref(false);
const visibleSlices = computed(() => (isExpanded.value ? slices : slices.slice(0, initialCount)));
const maxErrorRate = computed(
  () =>
    Math.max(
      overallErrorRate,
      ...visibleSlices.value.map((slice) => slice.interval?.[1] ?? slice.errorRate),
    ) || 1,
);
const toCssPercent = (rate: number): string => `${(100 * rate) / maxErrorRate.value}%`;
</script>

<template>
  <table class="table">
    <thead>
      <tr>
        <th>Slice</th>
        <th class="number">Items</th>
        <th colspan="2" title="With its 95% interval. The vertical line is the run’s error rate">
          Error rate
        </th>
        <th class="number" title="The p-value, adjusted for the search and for groups">p</th>
      </tr>
    </thead>
    <tbody>
      <tr
        v-for="(slice, index) in visibleSlices"
        :key="index"
        :class="{ significant: slice.pValue <= SIGNIFICANCE_LEVEL }"
      >
        <th scope="row" class="name">
          <MetricFilterButton :filters="[createSliceFilter(slice), MISCLASSIFIED_FILTER]">
            <span v-if="showsDimension" class="muted">{{ `${slice.dimension} ` }}</span>{{
              slice.name
            }}
          </MetricFilterButton>
        </th>
        <td class="number">
          <MetricFilterButton :filters="[createSliceFilter(slice)]">{{
            formatCount(slice.itemCount)
          }}</MetricFilterButton>
        </td>
        <td colspan="2">
          <MetricFilterButton
            class="row"
            is-primary
            :filters="[createSliceFilter(slice), MISCLASSIFIED_FILTER]"
            :title="`95% interval: ${formatInterval(slice.interval)}`"
          >
            <span class="percent">{{ formatPercent(slice.errorRate, 1) }}</span>
            <span class="track">
              <span class="fill" :style="{ width: toCssPercent(slice.errorRate) }" />
              <span
                v-if="slice.interval"
                class="interval"
                :style="{
                  left: toCssPercent(slice.interval[0]),
                  width: toCssPercent(slice.interval[1] - slice.interval[0]),
                }"
              />
              <span class="overall" :style="{ left: toCssPercent(overallErrorRate) }" />
            </span>
          </MetricFilterButton>
        </td>
        <td class="number hint">{{ slice.pValue < 1 ? formatPValue(slice.pValue) : '' }}</td>
      </tr>
    </tbody>
  </table>
  <MoreButton :remaining-count="slices.length - visibleSlices.length" @click="isExpanded = true" />
</template>

<style scoped>
.table :is(th, td) {
  padding: 4px 6px;
}

.table .name {
  width: 100%;
  overflow-wrap: anywhere;
  white-space: normal;
}

.percent {
  width: 46px;
  text-align: right;
}

.significant .percent {
  font-weight: 600;
}

.track {
  position: relative;
  width: clamp(64px, 8vw, 180px);
  height: 10px;
}

.track > * {
  position: absolute;
}

.fill {
  inset: 0;
  border-radius: 2px;
  background: var(--line-strong);
}

.significant .fill {
  background: var(--heat-error);
}

.interval {
  top: 4px;
  height: 2px;
  background: var(--text);
}

.overall {
  top: -8px;
  bottom: -8px;
  border-left: 1px solid var(--text-muted);
}
</style>
