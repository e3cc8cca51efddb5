<script setup lang="ts">
import { computed } from 'vue';
import DescriptionList from '../../ui/DescriptionList.vue';
import type { PanelProps } from './panel';

const { project, item, detail } = defineProps<PanelProps>();

const fields = computed(() => {
  if (!detail) return [];
  const fieldsByName = new Map(
    [...detail.fields, ...(detail.cells ?? [])].map((field) => [field.name, field]),
  );
  // `LabelPanel` shows the label field.
  return [...fieldsByName.values()].filter(({ name }) => name !== project.labelField);
});
</script>

<template>
  <section
    v-if="fields.length > 0"
    class="stack"
    :class="{ stale: detail?.key !== item.key }"
    aria-label="Fields"
  >
    <h3>Fields</h3>
    <DescriptionList :entries="fields" />
  </section>
</template>
