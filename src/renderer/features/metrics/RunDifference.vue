<script setup lang="ts">
import { orderClassesByClustering } from '@core/metrics/class-order';
import type { Change, Comparison } from '@core/metrics/comparison';
import {
  describeExcludedItems,
  describeTest,
  describeSignificance,
} from '@core/report/statistics-text';
import type { Filter } from '@core/query/query';
import { formatCount, formatPercent } from '@core/util/text';
import { computed, onMounted } from 'vue';
import ClassHeatmap from '../../ui/charts/ClassHeatmap.vue';
import { MAX_UNZOOMED_CLASS_COUNT, type HeatmapSelection } from '../../ui/charts/heatmap';
import { buildDifferenceCells } from './difference-cells';
import MetricCards, { type MetricCard } from './MetricCards.vue';
import MetricFilterButton from './MetricFilterButton.vue';
import { createSubsetFilter, useGalleryFilters } from '../../widgets/gallery/gallery-filters';

const { comparison, baselineRunId } = defineProps<{
  comparison: Comparison;
  baselineRunId: number;
}>();

const galleryFilters = useGalleryFilters();
const cells = computed(() => buildDifferenceCells(comparison));
const classOrder = computed(() => {
  const { classes, cells: changedCells } = comparison;
  if (classes.length <= MAX_UNZOOMED_CLASS_COUNT) return undefined;
  const links = changedCells.map((cell) => ({
    ...cell,
    weight: Math.abs(cell.after - cell.before),
  }));
  return orderClassesByClustering(classes.length, links);
});

function createChangeFilters(name: string, ...changes: Change[]): Filter[] {
  return [
    createSubsetFilter(`${name.toLowerCase()} since run ${baselineRunId}`, {
      kind: 'change',
      before: baselineRunId,
      among: changes,
    }),
  ];
}

const cards = computed(() => {
  const buildCard = (
    change: Change,
    name: string,
    hint: string,
    tone?: MetricCard['tone'],
  ): MetricCard => ({
    name,
    hint,
    tone,
    value: formatCount(comparison[change]),
    filters: createChangeFilters(name, change),
  });
  return [
    buildCard('fixed', 'Fixed', 'Wrong before, right now', 'right'),
    buildCard('broken', 'Broken', 'Right before, wrong now', 'error'),
    buildCard('stillWrong', 'Still wrong', 'Wrong in both runs'),
  ];
});

const selection = computed<HeatmapSelection>({
  get() {
    const subset = galleryFilters.value.find((filter) => filter.kind === 'part')?.part;
    return subset?.kind === 'moved' ? subset : { label: null, predicted: null };
  },
  set({ label, predicted }) {
    const [labelName, predictedName] = [label, predicted].map((classIndex) =>
      classIndex === null ? 'any' : comparison.classes[classIndex],
    );
    const title = `${labelName} → ${predictedName}: changed since run ${baselineRunId}`;
    galleryFilters.value = [
      createSubsetFilter(title, { kind: 'moved', before: baselineRunId, label, predicted }),
    ];
  },
});

onMounted(() => {
  const [fixedCard, brokenCard, stillWrongCard] = cards.value;
  galleryFilters.value = (
    comparison.broken > 0 ? brokenCard : comparison.fixed > 0 ? fixedCard : stillWrongCard
  ).filters;
});
</script>

<template>
  <section class="stack" aria-label="What changed">
    <p>
      <b>{{ describeSignificance(comparison, 'This run') }}</b>
      Accuracy went from
      <MetricFilterButton
        :filters="createChangeFilters('Fixed or still wrong', 'fixed', 'stillWrong')"
        >{{ formatPercent(comparison.accuracyBefore) }}</MetricFilterButton
      >
      to
      <MetricFilterButton
        :filters="createChangeFilters('Broken or still wrong', 'broken', 'stillWrong')"
        >{{ formatPercent(comparison.accuracyAfter) }}</MetricFilterButton>.
    </p>
    <MetricCards :cards="cards" is-primary />
    <p class="hint">{{ describeTest(comparison) }} {{ describeExcludedItems(comparison) }}</p>
  </section>
  <section class="stack" aria-label="Confusion matrix difference">
    <h2>Confusion matrix difference</h2>
    <ClassHeatmap v-model="selection" :cells="cells" :order="classOrder" />
    <p class="hint">
      Rows are labels, columns predictions. Each cell shows how many more (+) or fewer (−) errors
      there are than before. A click shows the items that entered or left it.
    </p>
  </section>
</template>
