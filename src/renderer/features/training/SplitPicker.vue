<script setup lang="ts">
import { SPLIT_FIELD } from '@core/data/item-table';
import type { ProjectView } from '@core/contracts/types';
import { computed } from 'vue';
import BaseSelect from '../../ui/BaseSelect.vue';
import ConditionPicker from './ConditionPicker.vue';
import { createEmptyCondition } from './fields';

const { project } = defineProps<{ project: ProjectView }>();
const text = defineModel<string | undefined>({ required: true });

const KFOLD_OPTIONS = [2, 3, 5, 10, 20].map((foldCount) => ({
  value: `kfold:${foldCount}`,
  title: `${foldCount} folds`,
}));
const HOLDOUT_OPTIONS = [10, 20, 25, 30, 50].map((percent) => ({
  value: `holdout:${percent / 100}`,
  title: `Hold out ${percent}%`,
}));

const isFilterSplit = computed(() => text.value?.includes('='));
const options = computed(() => {
  const hasPredefinedSplit = project.fields.some(({ name }) => name === SPLIT_FIELD);
  return [
    {
      value: undefined,
      title: hasPredefinedSplit ? 'Default: the data’s own' : 'Default: 5 folds',
    },
    ...(hasPredefinedSplit ? [{ value: 'given', title: 'The data’s own, exactly' }] : []),
    ...KFOLD_OPTIONS,
    ...HOLDOUT_OPTIONS,
    { value: 'loo', title: 'Leave one out' },
    {
      value: isFilterSplit.value ? text.value : createEmptyCondition(project),
      title: 'Train on chosen values',
    },
  ];
});
// A configuration from the command line may have a fold count or fraction that is not listed.
const customOptions = computed(() =>
  options.value.some(({ value }) => value === text.value)
    ? []
    : [{ value: text.value, title: text.value ?? '' }],
);
</script>

<template>
  <BaseSelect v-model="text" label="Split" :options="[...options, ...customOptions]" />
  <ConditionPicker
    v-if="text && isFilterSplit"
    :project="project"
    label="Train on"
    :model-value="text"
    @update:model-value="text = $event"
  />
</template>
