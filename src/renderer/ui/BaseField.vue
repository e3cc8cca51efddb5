<script setup lang="ts">
defineProps<{ title: string; hint?: string }>();
</script>

<template>
  <div class="field">
    <span class="title" :title="hint">{{ title }}</span>
    <div class="stack"><slot /></div>
  </div>
</template>

<style scoped>
.field {
  display: grid;
  grid-template-columns: 76px minmax(0, 1fr);
  gap: 8px;
}

.title {
  color: var(--text-muted);
  line-height: var(--control-height);
  white-space: nowrap;
}

.stack {
  gap: 6px;
}
</style>
