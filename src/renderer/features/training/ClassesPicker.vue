<script setup lang="ts">
import { REST } from '@core/training/classes';
import type { NamedCount } from '@core/contracts/types';
import { createClassConfig } from '@core/training/classes';
import { computed } from 'vue';
import BaseSelect from '../../ui/BaseSelect.vue';
import ValuePicker from '../../ui/ValuePicker.vue';
import { parseClasses } from './run-config-text';
import RowList from './RowList.vue';

const { labels } = defineProps<{ labels: NamedCount[] }>();
const text = defineModel<string | undefined>({ required: true });

const classes = computed({
  get: () => parseClasses(text.value ?? ''),
  set: (classes) => (text.value = createClassConfig(classes).text),
});
const modes = computed(() => [
  { value: undefined, title: 'One for each label' },
  { value: text.value ?? createClassConfig([[], []]).text, title: 'Choose or merge labels' },
]);

/** Lists the labels that no other class uses, and `rest`, which matches all remaining labels. */
function listAvailableLabels(index: number): NamedCount[] {
  const usedLabels = new Set(classes.value.toSpliced(index, 1).flat());
  const availableLabels = labels.filter(({ name }) => !usedLabels.has(name));
  if (usedLabels.has(REST) || labels.some(({ name }) => name === REST)) return availableLabels;
  return [
    { name: REST, count: availableLabels.reduce((sum, { count }) => sum + count, 0) },
    ...availableLabels,
  ];
}
</script>

<template>
  <BaseSelect v-model="text" label="Classes" :options="modes" />
  <RowList
    v-if="text !== undefined"
    v-slot="{ index }"
    noun="class"
    :row-count="classes.length"
    :min-count="2"
    @add="classes = [...classes, []]"
    @remove="classes = classes.toSpliced($event, 1)"
  >
    <ValuePicker
      :label="`Class ${index + 1}`"
      :values="listAvailableLabels(index)"
      :model-value="classes[index]"
      @update:model-value="classes = classes.with(index, $event)"
    />
  </RowList>
</template>
