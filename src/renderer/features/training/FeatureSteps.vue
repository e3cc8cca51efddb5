<script setup lang="ts">
import { parseComponentConfig, parseFeatureConfig } from '@core/util/component-config';
import type { ComponentCatalog, ProjectView } from '@core/contracts/types';
import { computed } from 'vue';
import RowList from './RowList.vue';
import ComponentSelect from './ComponentSelect.vue';

const { project, catalog } = defineProps<{ project: ProjectView; catalog: ComponentCatalog }>();
const text = defineModel<string>({ required: true });

const steps = computed({
  get: () => parseFeatureConfig(text.value).map((step) => step.text),
  set: (steps) => (text.value = steps.join('+')),
});

const backbones = computed(() =>
  catalog.backbones.map(({ title, features }) => ({
    title: `Pretrained: ${title}`,
    value: features,
  })),
);

function isExtractor(step: string): boolean {
  return catalog.features.some(
    ({ name, reads }) => name === parseComponentConfig(step).name && reads,
  );
}

/** Lists the steps allowed at `index`. Extractors must precede all transformers. */
function listStepChoices(index: number): ComponentCatalog['features'] {
  const allowsExtractor = steps.value.slice(0, index).every(isExtractor);
  return catalog.features.filter((component) => {
    if (component.name === parseComponentConfig(steps.value[index] ?? '').name) return true;
    if (component.reads === null) return index > 0;
    return allowsExtractor && [project.mediaType, 'any'].includes(component.reads);
  });
}

function addStep(): void {
  const usedNames = steps.value.map((step) => parseComponentConfig(step).name);
  const transformers = catalog.features.filter((component) => component.reads === null);
  const nextStep = transformers.find(({ name }) => !usedNames.includes(name)) ?? transformers[0];
  steps.value = [...steps.value, nextStep.name];
}
</script>

<template>
  <RowList
    v-slot="{ index }"
    noun="step"
    :row-count="steps.length"
    :min-count="1"
    @add="addStep"
    @remove="steps = steps.toSpliced($event, 1)"
  >
    <ComponentSelect
      :label="`Feature step ${index + 1}`"
      :choices="listStepChoices(index)"
      :presets="listStepChoices(index).some(({ name }) => name === 'embed') ? backbones : []"
      :model-value="steps[index]"
      @update:model-value="steps = steps.with(index, $event)"
    />
  </RowList>
</template>
