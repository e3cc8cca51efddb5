<script setup lang="ts">
import { formatPlural } from '@core/util/text';
import { computed } from 'vue';
import SampleTable from '../../ui/SampleTable.vue';
import { formatCell } from '../../lib/format';

const { columns } = defineProps<{
  columns: { name: string; cells: string[] }[];
  rowCount: number;
}>();

const previewRows = computed(() =>
  columns[0].cells.map((_, row) =>
    columns.map(({ cells }) => truncateStart(formatCell(cells[row]))),
  ),
);

/** Truncates the start of a long cell, since the end of a path identifies the file. */
function truncateStart(cell: string): string {
  return cell.length > 32 ? `…${cell.slice(-31)}` : cell;
}
</script>

<template>
  <SampleTable
    class="sample"
    :label="`The first of ${formatPlural(rowCount, 'row')}`"
    :column-names="columns.map(({ name }) => name)"
    :rows="previewRows"
  />
</template>

<style scoped>
.sample {
  border: 1px solid var(--line);
  border-radius: var(--radius);
  font-size: var(--text-small);
}
</style>
