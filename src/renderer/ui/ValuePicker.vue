<script setup lang="ts">
import { formatCount } from '@core/util/text';
import { ChevronDown } from '@lucide/vue';
import type { NamedCount } from '@core/contracts/types';
import { computed, ref } from 'vue';
import BasePopover from './BasePopover.vue';

const { values, summary = undefined } = defineProps<{
  label: string;
  values: NamedCount[];
  /** Button text to show instead of the selected names. */
  summary?: string;
}>();
const selectedNames = defineModel<string[]>({ required: true });

const searchText = ref('');
const matches = computed(() =>
  values.filter(({ name }) => name.toLowerCase().includes(searchText.value.toLowerCase())),
);

let anchorName: string | undefined;
function toggleValue(name: string, event: MouseEvent): void {
  const names = matches.value.map((value) => value.name);
  const endIndex = names.indexOf(name);
  const startIndex =
    event.shiftKey && anchorName && names.includes(anchorName)
      ? names.indexOf(anchorName)
      : endIndex;
  const rangeNames = new Set(
    names.slice(Math.min(startIndex, endIndex), Math.max(startIndex, endIndex) + 1),
  );
  const remainingNames = selectedNames.value.filter((value) => !rangeNames.has(value));
  selectedNames.value = selectedNames.value.includes(name)
    ? remainingNames
    : [...remainingNames, ...rangeNames];
  anchorName = name;
}
</script>

<template>
  <BasePopover :label="label">
    <template #trigger>
      <button type="button" class="input row trigger" :aria-label="label">
        <span class="grow truncate" :class="{ muted: selectedNames.length === 0 }">{{
          summary || selectedNames.join(', ') || 'Choose…'
        }}</span>
        <ChevronDown class="muted" />
      </button>
    </template>
    <input
      v-if="values.length > 8"
      v-model="searchText"
      class="input search"
      placeholder="Find"
      aria-label="Find a value"
    />
    <div class="values">
      <label v-for="{ name, count } in matches" :key="name" class="row">
        <input
          type="checkbox"
          :aria-label="name"
          :checked="selectedNames.includes(name)"
          @click="toggleValue(name, $event)"
        />
        <span class="grow truncate" :title="name">{{ name }}</span>
        <span class="hint tabular-nums">{{ formatCount(count) }}</span>
      </label>
      <p v-if="matches.length === 0" class="hint">Nothing matches.</p>
    </div>
    <p v-if="values.length > 8" class="hint">Shift-click a checkbox to select a range.</p>
  </BasePopover>
</template>

<style scoped>
.trigger {
  padding-right: 6px;
}

.search {
  flex: none;
}

.values {
  overflow: auto;
}

label {
  padding: 4px 6px;
  border-radius: var(--radius);
  user-select: none;
}

label:hover {
  background: var(--surface-hover);
}
</style>
