<script setup lang="ts">
import { X } from '@lucide/vue';
import TruncatedText from './TruncatedText.vue';

defineProps<{ text: string }>();
defineEmits<{ remove: [] }>();
</script>

<template>
  <button type="button" class="chip" :title="text" @click="$emit('remove')">
    <TruncatedText :name="text" role="group" :aria-label="`Remove ${text}`" />
    <X />
  </button>
</template>

<style scoped>
.chip {
  display: inline-flex;
  gap: 4px;
  align-items: center;
  max-width: 220px;
  height: 24px;
  padding: 0 7px 0 10px;
  border-radius: 12px;
  background: var(--accent-soft);
  color: var(--accent);
  font-weight: 500;
}

.chip:hover {
  box-shadow: inset 0 0 0 1px var(--accent);
}

.lucide {
  width: 13px;
}
</style>
