<script setup lang="ts">
import { SCALES } from '@core/analysis/prediction-import/choices';
import type { Mapping } from '@core/analysis/prediction-import/mapping';
import { computed } from 'vue';
import BaseField from '../../ui/BaseField.vue';
import BaseSelect from '../../ui/BaseSelect.vue';
import { toOptions, type Option } from '../../lib/format';

const { columnNames, resolvedMapping } = defineProps<{
  columnNames: string[];
  resolvedMapping: Mapping;
}>();
const mapping = defineModel<Mapping>({ required: true });

const controls = computed(() => {
  const columnOptions = toOptions([...columnNames, 'none']);
  return [
    { mappingKey: 'idColumn', title: 'Item', options: columnOptions },
    { mappingKey: 'truthColumn', title: 'True label', options: columnOptions },
    { mappingKey: 'predictedColumn', title: 'Prediction', options: columnOptions },
    { mappingKey: 'confidenceColumn', title: 'Confidence', options: columnOptions },
    { mappingKey: 'scale', title: 'Numbers', options: toOptions(SCALES) },
  ] as const;
});

function addDetectOption(
  mappingKey: keyof Mapping,
  options: Option<string>[],
): Option<string | undefined>[] {
  const detectedValue = mapping.value[mappingKey] === undefined && resolvedMapping[mappingKey];
  return [
    { value: undefined, title: detectedValue ? `Detected: ${detectedValue}` : 'Detect' },
    ...options,
  ];
}
</script>

<template>
  <div class="controls">
    <BaseField v-for="{ mappingKey, title, options } in controls" :key="mappingKey" :title="title">
      <BaseSelect
        :label="title"
        :options="addDetectOption(mappingKey, options)"
        :model-value="mapping[mappingKey]"
        @update:model-value="mapping = { ...mapping, [mappingKey]: $event }"
      />
    </BaseField>
  </div>
</template>

<style scoped>
.controls {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 8px var(--gutter);
}
</style>
