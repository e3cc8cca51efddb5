<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue';

defineProps<{ kind: 'warning' | 'failure' }>();
</script>

<template>
  <div class="notice" :class="kind" :role="kind === 'failure' ? 'alert' : 'note'">
    <TriangleAlert />
    <div class="grow"><slot /></div>
    <slot name="actions" />
  </div>
</template>

<style scoped>
.notice {
  display: flex;
  gap: 8px;
  align-items: center;
  padding: 8px 10px;
  border-radius: var(--radius);
  overflow-wrap: anywhere;
  white-space: pre-line;
}

.warning {
  background: var(--warning-soft);
  color: var(--warning);
}

.failure {
  background: var(--error-soft);
  color: var(--error);
}
</style>
