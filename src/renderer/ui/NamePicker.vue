<script setup lang="ts">
import { formatCount } from '@core/util/text';
import type { NamedCount } from '@core/contracts/types';
import { clamp } from '@vueuse/core';
import { computed, ref, useId, watch } from 'vue';
import BaseDialog from './BaseDialog.vue';

const { names, maxLength = undefined } = defineProps<{
  title: string;
  /** The kind of entity to pick, in lower case, such as "class". */
  noun: string;
  names: NamedCount[];
  maxLength?: number;
}>();
const isOpen = defineModel<boolean>('open', { required: true });
const emit = defineEmits<{ pick: [name: string] }>();

const MAX_MATCH_COUNT = 10;

const listboxId = useId();
const searchText = ref('');
const activeIndex = ref(0);

function normalizeText(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/**
 * Ranks `name` against `searchTerm`: 0 exact, 1 equal after normalization, 2 prefix, 3 word prefix,
 * 4 substring, Infinity no match.
 */
function computeMatchRank(name: string, searchTerm: string): number {
  const [normalizedName, normalizedTerm] = [normalizeText(name), normalizeText(searchTerm)];
  const matchIndex = normalizedName.indexOf(normalizedTerm);
  if (matchIndex < 0) return Infinity;
  if (matchIndex === 0) return name === searchTerm ? 0 : normalizedName === normalizedTerm ? 1 : 2;
  return /[\p{L}\p{N}]/u.test(normalizedName[matchIndex - 1]) ? 4 : 3;
}

const options = computed((): { name: string; count: number | null }[] => {
  const searchTerm = searchText.value.trim().normalize('NFC');
  const matches = names
    .map((entry) => ({ ...entry, rank: computeMatchRank(entry.name, searchTerm) }))
    .filter(({ rank }) => rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_MATCH_COUNT);
  const isNew = searchTerm !== '' && matches[0]?.rank !== 0;
  return isNew ? [...matches, { name: searchTerm, count: null }] : matches;
});

watch(searchText, () => (activeIndex.value = 0), { flush: 'sync' });
watch(isOpen, () => {
  searchText.value = '';
  activeIndex.value = 0;
});

function moveActiveIndex(step: number): void {
  activeIndex.value = clamp(activeIndex.value + step, 0, Math.max(0, options.value.length - 1));
}

function selectOption(index: number): void {
  const option = options.value.at(index);
  if (!option) return;
  isOpen.value = false;
  emit('pick', option.name);
}
</script>

<template>
  <BaseDialog v-model:open="isOpen" :title="title" :width="300">
    <input
      v-model="searchText"
      class="input dialog-docked"
      role="combobox"
      :aria-label="noun[0].toUpperCase() + noun.slice(1)"
      :maxlength="maxLength"
      :aria-expanded="options.length > 0"
      :aria-controls="listboxId"
      :aria-activedescendant="options.length > 0 ? `${listboxId}-${activeIndex}` : undefined"
      :placeholder="`Type a ${noun}, or name a new one`"
      spellcheck="false"
      @keydown.down.prevent="moveActiveIndex(1)"
      @keydown.up.prevent="moveActiveIndex(-1)"
      @keydown.enter.prevent="$event.isComposing || selectOption(activeIndex)"
    />
    <ul v-show="options.length > 0" :id="listboxId" role="listbox" aria-label="Matches">
      <li
        v-for="({ name, count }, index) in options"
        :id="`${listboxId}-${index}`"
        :key="name"
        class="row"
        role="option"
        :aria-selected="index === activeIndex"
        @click="selectOption(index)"
      >
        <span class="grow name">{{ name }}</span>
        <span class="hint tabular-nums">{{
          count === null ? `new ${noun}` : formatCount(count)
        }}</span>
        <slot :choice="name" />
      </li>
    </ul>
  </BaseDialog>
</template>

<style scoped>
/* Align the dialog to the side, so that the image being labeled stays visible. */
:global(.dialog-backdrop:has(.dialog-docked)) {
  padding: calc(var(--bar-height) + 8px) var(--gutter);
  align-items: flex-start;
  background: none;
}

:global(.dialog-backdrop:has(.dialog-docked)::before) {
  display: none;
}

li {
  min-height: var(--control-height);
  padding: 3px 9px;
  line-height: 1.25;
  border-radius: var(--radius);
  cursor: pointer;
}

.name {
  overflow-wrap: anywhere;
}

li:hover {
  background: var(--surface-hover);
}

li[aria-selected='true'] {
  background: var(--accent-soft);
  font-weight: 600;
}
</style>
