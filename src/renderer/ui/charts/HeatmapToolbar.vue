<script setup lang="ts">
import { ZoomIn, ZoomOut } from '@lucide/vue';
import { ref, watch } from 'vue';
import BaseButton from '../BaseButton.vue';
import type { HeatmapViewport } from './heatmap-viewport';

const { classes } = defineProps<{ classes: string[]; viewport: HeatmapViewport }>();
const emit = defineEmits<{ find: [index: number | null] }>();

const searchText = ref('');
const hasNoMatch = ref(false);

watch(searchText, (text) => {
  const searchTerm = text.trim().normalize('NFC').toLowerCase();
  const names = classes.map((name) => name.toLowerCase());
  const index = [
    names.indexOf(searchTerm),
    names.findIndex((name) => name.includes(searchTerm)),
  ].find((matchIndex) => matchIndex >= 0);
  hasNoMatch.value = index === undefined;
  if (index !== undefined) emit('find', searchTerm === '' ? null : index);
});
</script>

<template>
  <div class="row">
    <input
      v-model="searchText"
      class="input grow"
      type="search"
      aria-label="Find a class"
      placeholder="Find a class"
      @keydown.enter="($event.target as HTMLElement).blur()"
    />
    <span v-if="hasNoMatch" class="hint" role="status">No such class</span>
    <BaseButton
      :icon="ZoomOut"
      label="Show more classes"
      :disabled="!viewport.canZoomOut"
      data-repeats
      @click="viewport.zoom(1)"
    />
    <BaseButton
      :icon="ZoomIn"
      label="Show fewer classes"
      :disabled="!viewport.canZoomIn"
      data-repeats
      @click="viewport.zoom(-1)"
    />
  </div>
</template>
