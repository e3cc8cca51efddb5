<script setup lang="ts">
import type { ProjectView } from '@core/contracts/types';
import ConditionPicker from './ConditionPicker.vue';
import { createEmptyCondition } from './fields';
import RowList from './RowList.vue';

defineProps<{ project: ProjectView; noun: string }>();
const conditions = defineModel<string[]>({ required: true });
</script>

<template>
  <RowList
    v-slot="{ index }"
    :noun="noun"
    :row-count="conditions.length"
    @add="conditions = [...conditions, createEmptyCondition(project)]"
    @remove="conditions = conditions.toSpliced($event, 1)"
  >
    <ConditionPicker
      :project="project"
      :label="`${noun} ${index + 1}`"
      :model-value="conditions[index]"
      @update:model-value="conditions = conditions.with(index, $event)"
    />
  </RowList>
</template>
