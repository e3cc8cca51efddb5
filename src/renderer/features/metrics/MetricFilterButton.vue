<script setup lang="ts">
import type { Filter } from '@core/query/query';
import { computed, shallowRef } from 'vue';
import { areFiltersEqual, useGalleryFilters } from '../../widgets/gallery/gallery-filters';

const { filters, isPrimary } = defineProps<{
  /** Selects the items that the metric is computed from. A click applies them to the gallery. */
  filters: Filter[];
  /**
   * Several buttons can have equal `filters`. A primary button appears pressed whenever its filters
   * are active; any other only after it was clicked.
   */
  isPrimary?: boolean;
}>();

const galleryFilters = useGalleryFilters();
const clickedFilters = shallowRef<Filter[]>();
const isPressed = computed(
  () =>
    (isPrimary || galleryFilters.value === clickedFilters.value) &&
    areFiltersEqual(filters, galleryFilters.value),
);

function applyFilters(): void {
  galleryFilters.value = clickedFilters.value = [...filters];
}
</script>

<template>
  <button type="button" class="tabular-nums" :aria-pressed="isPressed" @click="applyFilters">
    <slot />
  </button>
</template>

<style scoped>
button {
  margin: -2px -4px;
  padding: 2px 4px;
  border-radius: 4px;
}

button:hover {
  background: var(--surface-hover);
}

button[aria-pressed='true'] {
  background: var(--accent-soft);
  color: var(--accent);
}
</style>
