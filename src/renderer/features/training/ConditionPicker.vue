<script setup lang="ts">
import { unescapeSeparators } from '@core/util/escapes';
import type { ProjectView } from '@core/contracts/types';
import { computed } from 'vue';
import BaseSelect from '../../ui/BaseSelect.vue';
import { toOptions } from '../../lib/format';
import ValuePicker from '../../ui/ValuePicker.vue';
import { listFilterFields } from './fields';
import { parseCondition, parseTerms, formatCondition, formatTerms } from './run-config-text';

const { project } = defineProps<{ project: ProjectView; label: string }>();
const text = defineModel<string>({ required: true });

const fields = computed(() => listFilterFields(project));
const condition = computed(() => parseCondition(text.value));
const field = computed(() => fields.value.find(({ name }) => name === condition.value.field));
const valueNames = computed(() => field.value?.values.map(({ name }) => name) ?? []);

const terms = computed({
  get: () => condition.value.terms,
  set: (terms) => (text.value = formatCondition(condition.value.field, terms)),
});
const selectedValues = computed({
  get: () => parseTerms(terms.value, valueNames.value),
  set: (selectedValues) => (terms.value = formatTerms(selectedValues, valueNames.value)),
});
</script>

<template>
  <div class="condition">
    <BaseSelect
      :label="`${label}: field`"
      :options="toOptions(fields.map(({ name }) => name))"
      :model-value="condition.field"
      @update:model-value="text = formatCondition($event, '')"
    />
    <ValuePicker
      v-if="field && field.distinctCount <= valueNames.length"
      v-model="selectedValues"
      :label="`${label}: values`"
      :values="field.values"
      :summary="unescapeSeparators(terms).replaceAll(',', ', ')"
    />
    <input
      v-else
      v-model="terms"
      class="input"
      placeholder="1-25,40"
      title="Too many values to list. Type values or ranges."
      :aria-label="`${label}: values`"
    />
  </div>
</template>

<style scoped>
.condition {
  display: grid;
  grid-template-columns: fit-content(50%) minmax(0, 1fr);
  gap: 4px;
}
</style>
