<script setup lang="ts">
import type { Component } from 'vue';

const {
  kind = 'plain',
  icon = undefined,
  label = undefined,
} = defineProps<{
  kind?: 'plain' | 'primary' | 'quiet' | 'danger';
  icon?: Component;
  /** The accessible name of an icon-only button. */
  label?: string;
}>();
</script>

<template>
  <button
    type="button"
    class="button"
    :class="[kind, { square: label }]"
    :aria-label="label"
    :title="label"
  >
    <component :is="icon" v-if="icon" />
    <slot />
  </button>
</template>

<style scoped>
.button {
  display: inline-flex;
  flex: none;
  gap: 6px;
  align-items: center;
  justify-content: center;
  height: var(--control-height);
  padding: 0 11px;
  border: 1px solid transparent;
  border-radius: var(--radius);
  font-weight: 500;
  white-space: nowrap;
}

.button.grow {
  flex: 1;
}

.square {
  width: var(--control-height);
  padding: 0;
}

.plain,
.danger {
  border-color: var(--line-strong);
  background: var(--surface-raised);
  box-shadow: var(--shadow-small);
}

.danger {
  color: var(--error);
}

.quiet {
  color: var(--text-muted);
}

.primary {
  background: var(--accent-fill);
  color: var(--on-accent);
}

.primary:enabled:hover {
  filter: brightness(0.92);
}

.button:not(.primary):enabled:hover {
  background: var(--surface-hover);
}

.button:disabled {
  opacity: 0.5;
  cursor: default;
}
</style>
