<script setup lang="ts">
import { formatCount } from '@core/util/text';
import { computed, ref } from 'vue';
import TruncatedText from '../../ui/TruncatedText.vue';
import type { PointGroup } from './scene';
import { DISTINCT_SYMBOL_COUNT } from './symbols';

const { groups } = defineProps<{ groups: PointGroup[]; selectedGroup: PointGroup | undefined }>();
defineEmits<{ pick: [group: PointGroup] }>();

const MAX_GROUPS_WITHOUT_SEARCH = 20;

const searchText = ref('');
const hasManyGroups = computed(() => groups.length > MAX_GROUPS_WITHOUT_SEARCH);
const matchingGroups = computed(() => {
  if (!hasManyGroups.value) return groups;
  const text = searchText.value.trim().toLowerCase();
  return groups
    .filter(({ name }) => name.toLowerCase().includes(text))
    .sort((a, b) => b.rows.length - a.rows.length);
});
</script>

<template>
  <section class="stack" aria-label="Legend">
    <div v-if="hasManyGroups" class="row">
      <input
        v-model="searchText"
        class="input"
        placeholder="Find a class"
        aria-label="Find a class"
      />
      <span v-if="groups.length > DISTINCT_SYMBOL_COUNT" class="hint"
        >Symbols repeat. Choose a class to see it alone.</span
      >
    </div>
    <div class="row wrap entries" :class="{ long: hasManyGroups }">
      <button
        v-for="group in matchingGroups.slice(0, DISTINCT_SYMBOL_COUNT)"
        :key="group.code"
        type="button"
        class="row entry"
        :title="group.name"
        :aria-pressed="group === selectedGroup"
        @click="$emit('pick', group)"
      >
        <svg viewBox="-1.4 -1.4 2.8 2.8" :style="{ fill: `var(--${group.symbol.color})` }">
          <path :d="group.symbol.shape" />
        </svg>
        <TruncatedText
          :name="group.name"
          role="group"
          :aria-label="`${group.name}: ${formatCount(group.rows.length)}`"
        />
        <span class="hint tabular-nums" aria-hidden="true"
          >({{ formatCount(group.rows.length) }})</span
        >
      </button>
      <span v-if="matchingGroups.length > DISTINCT_SYMBOL_COUNT" class="hint"
        >and {{ formatCount(matchingGroups.length - DISTINCT_SYMBOL_COUNT) }} more</span
      >
      <span v-if="matchingGroups.length === 0" class="hint">No class to show.</span>
    </div>
  </section>
</template>

<style scoped>
.entries {
  gap: 2px;
  align-content: start;
  max-height: 78px;
  margin: 0 -6px;
  overflow-y: auto;
}

.long {
  height: 78px;
}

.entry {
  gap: 5px;
  max-width: 200px;
  height: 24px;
  padding: 0 6px;
  border-radius: var(--radius);
  outline-offset: -2px;
}

.entry:hover {
  background: var(--surface-hover);
}

.entry[aria-pressed='true'] {
  background: var(--accent-soft);
  box-shadow: inset 0 0 0 1px var(--accent);
}

svg {
  flex: none;
  width: 12px;
  height: 12px;
}
</style>
