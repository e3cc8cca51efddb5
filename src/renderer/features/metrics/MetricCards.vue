<script setup lang="ts">
import type { Filter } from '@core/query/query';
import MetricFilterButton from './MetricFilterButton.vue';

export interface MetricCard {
  name: string;
  value: string;
  /** Secondary text below the value. */
  note?: string;
  hint?: string;
  tone?: 'error' | 'right';
  filters: Filter[];
}

const { columnCount = 3 } = defineProps<{
  cards: MetricCard[];
  columnCount?: number;
  isPrimary?: boolean;
}>();
</script>

<template>
  <div class="cards" :style="{ gridTemplateColumns: `repeat(${columnCount}, minmax(0, 1fr))` }">
    <MetricFilterButton
      v-for="card in cards"
      :key="card.name"
      :filters="card.filters"
      :is-primary="isPrimary"
      :title="card.hint"
    >
      <span class="hint name">{{ card.name }}</span>
      <b :class="card.tone">{{ card.value }}</b>
      <span v-if="card.note" class="hint truncate" :title="card.note">{{ card.note }}</span>
    </MetricFilterButton>
  </div>
</template>

<style scoped>
.cards {
  display: grid;
  gap: 6px;
}

.cards > button {
  display: flex;
  flex-direction: column;
  margin: 0;
  padding: 6px 8px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

.cards > button[aria-pressed='true'] {
  border-color: var(--accent);
}

span {
  max-width: 100%;
}

.name {
  flex: 1;
  line-height: 1.3;
}

b {
  font-size: var(--text-large);
}

.error {
  color: var(--error);
}

.right {
  color: var(--right);
}
</style>
