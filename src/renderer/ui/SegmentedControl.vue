<script setup lang="ts" generic="Value">
import type { Option } from '../lib/format';

defineProps<{ label: string; options: readonly Option<Value>[] }>();
const model = defineModel<Value>({ required: true });
</script>

<template>
  <div class="segments" role="group" :aria-label="label">
    <button
      v-for="option in options"
      :key="option.title"
      type="button"
      :aria-pressed="option.value === model"
      :title="option.hint"
      @click="model = option.value"
    >
      {{ option.title }}
    </button>
  </div>
</template>

<style scoped>
.segments {
  display: inline-flex;
  flex: none;
  height: var(--control-height);
  padding: 2px;
  border-radius: var(--radius);
  background: var(--surface-sunken);
  box-shadow: inset 0 0 0 1px var(--line);
}

button {
  flex: auto;
  padding: 0 8px;
  border-radius: 4px;
  color: var(--text-muted);
  font-size: var(--text-small);
  font-weight: 500;
  text-align: center;
  white-space: nowrap;
}

button:hover {
  color: var(--text);
}

button[aria-pressed='true'] {
  background: var(--surface-raised);
  box-shadow:
    var(--shadow-small),
    0 0 0 1px var(--line);
  color: var(--text);
}
</style>
