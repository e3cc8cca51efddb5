<script setup lang="ts">
import { computed } from 'vue';

const { name } = defineProps<{ name: string }>();

const MAX_UNSPLIT_LENGTH = 12;
const SUFFIX_LENGTH = 4;

// Truncate in the middle, because long names often differ only in their suffix.
const parts = computed(() => {
  const characters = [...name];
  const splitIndex =
    characters.length > MAX_UNSPLIT_LENGTH ? characters.length - SUFFIX_LENGTH : characters.length;
  return [characters.slice(0, splitIndex).join(''), characters.slice(splitIndex).join('')];
});
</script>

<template>
  <span class="truncated"
    ><span class="truncate">{{ parts[0] }}</span
    ><span v-if="parts[1]">{{ parts[1] }}</span></span
  >
</template>

<style scoped>
.truncated {
  display: inline-flex;
  min-width: 0;
  max-width: 100%;
  min-height: 0;
  overflow: hidden;
  vertical-align: top;
}

.truncated > span {
  white-space: pre;
}
</style>
