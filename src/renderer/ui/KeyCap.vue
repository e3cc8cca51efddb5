<script setup lang="ts">
import { computed } from 'vue';

const { name } = defineProps<{ name: string }>();

const KEY_SYMBOLS = new Map([
  ['ArrowLeft', '←'],
  ['ArrowRight', '→'],
  ['ArrowUp', '↑'],
  ['ArrowDown', '↓'],
  ['PageUp', 'PgUp'],
  ['PageDown', 'PgDn'],
  ['Escape', 'Esc'],
  ['Mod', navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'],
]);

const text = computed(() =>
  name
    .split(/\+(?=.)/)
    .map((part) => KEY_SYMBOLS.get(part) ?? (part.length === 1 ? part.toUpperCase() : part))
    .join(' '),
);
</script>

<template>
  <kbd>{{ text }}</kbd>
</template>

<style scoped>
kbd {
  display: inline-block;
  flex: none;
  min-width: 18px;
  padding: 0 4px;
  border: 1px solid var(--line-strong);
  border-radius: 4px;
  background: var(--surface);
  color: var(--text-muted);
  font: 500 11px / 16px var(--font);
  text-align: center;
  white-space: nowrap;
}
</style>
