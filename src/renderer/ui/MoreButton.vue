<script setup lang="ts">
import { formatCount } from '@core/util/text';

/** `remainingCount` is the number of list entries that are still hidden. */
defineProps<{ remainingCount: number }>();
</script>

<template>
  <button v-if="remainingCount > 0" type="button" class="more hint link" data-repeats>
    {{ formatCount(remainingCount) }} more
  </button>
</template>

<style scoped>
.more {
  align-self: start;
}
</style>
