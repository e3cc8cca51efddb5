<script setup lang="ts">
import {
  computeRate,
  RATES,
  type BinaryOutcome,
  type BinaryConfusionCounts,
} from '@core/metrics/binary-confusion';
import { formatCount, formatPercent } from '@core/util/text';
import { computed } from 'vue';
import {
  createBinaryOutcomeFilters,
  RATE_DEFINITIONS,
  type OperatingPoint,
} from './outcome-filters';
import MetricCards, { type MetricCard } from './MetricCards.vue';
import MetricFilterButton from './MetricFilterButton.vue';

const { classes, operatingPoint, counts } = defineProps<{
  classes: string[];
  operatingPoint: OperatingPoint;
  counts: BinaryConfusionCounts;
}>();

/** The cells in row-major order. As in the heatmap, rows are labels and columns predictions. */
const CELLS: [outcome: BinaryOutcome, title: string, hint: string][] = [
  ['tp', 'True positives', 'Items of this class that were found'],
  ['fn', 'False negatives', 'Items of this class that were missed'],
  ['fp', 'False positives', 'Other items that were predicted as this class'],
  ['tn', 'True negatives', 'Other items that were not predicted as this class'],
];

const cards = computed(() =>
  CELLS.map(([outcome, title, hint]): MetricCard => ({
    name: `${title} (${outcome.toUpperCase()})`,
    value: formatCount(counts[outcome]),
    hint,
    tone: outcome === 'fp' || outcome === 'fn' ? 'error' : undefined,
    filters: createBinaryOutcomeFilters(classes, operatingPoint, [outcome]),
  })),
);
</script>

<template>
  <div class="row matrix">
    <MetricCards class="grow" :cards="cards" :column-count="2" is-primary />
    <dl class="rates">
      <template v-for="rate in RATES" :key="rate">
        <dt class="muted" :title="RATE_DEFINITIONS[rate].hint">
          {{ RATE_DEFINITIONS[rate].title }}
        </dt>
        <dd>
          <MetricFilterButton
            :filters="
              createBinaryOutcomeFilters(classes, operatingPoint, [
                RATE_DEFINITIONS[rate].errorType,
              ])
            "
          >
            <b>{{ formatPercent(computeRate(counts, rate), 1) }}</b>
          </MetricFilterButton>
        </dd>
      </template>
    </dl>
  </div>
</template>

<style scoped>
.matrix {
  gap: 14px;
}

.rates {
  display: grid;
  grid-template-columns: auto 48px;
  gap: 8px 4px;
}

dd {
  text-align: right;
}
</style>
