<script setup lang="ts">
import { Plus, X } from '@lucide/vue';
import BaseButton from '../../ui/BaseButton.vue';

const { minCount = 0 } = defineProps<{
  /** The noun in the buttons' labels, such as "step". */
  noun: string;
  rowCount: number;
  minCount?: number;
}>();
defineEmits<{ add: []; remove: [index: number] }>();
</script>

<template>
  <div v-for="number in rowCount" :key="number" class="entry">
    <div class="grow stack"><slot :index="number - 1" /></div>
    <BaseButton
      v-if="rowCount > minCount"
      kind="quiet"
      :icon="X"
      :label="`Remove ${noun} ${number}`"
      @click="$emit('remove', number - 1)"
    />
  </div>
  <BaseButton class="add" kind="quiet" :icon="Plus" @click="$emit('add')"
    >Add a {{ noun }}</BaseButton
  >
</template>

<style scoped>
.entry {
  display: flex;
  gap: 2px;
}

button.add {
  align-self: start;
  padding: 0 8px 0 5px;
  font-weight: 400;
}
</style>
