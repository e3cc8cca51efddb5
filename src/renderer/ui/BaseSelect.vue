<script setup lang="ts" generic="Value">
import { ChevronDown } from '@lucide/vue';
import { ref } from 'vue';
import type { Option } from '../lib/format';

defineProps<{ label: string; options: readonly Option<Value>[] }>();
const model = defineModel<Value>({ required: true });

// Blur after a pointer selection, so that arrow keys trigger the screen's shortcuts again.
const isOpenedByPointer = ref(false);
function releaseFocus(event: Event): void {
  if (isOpenedByPointer.value) (event.target as HTMLElement).blur();
}
</script>

<template>
  <span class="select">
    <select
      v-model="model"
      class="input truncate"
      :aria-label="label"
      @pointerdown="isOpenedByPointer = true"
      @blur="isOpenedByPointer = false"
      @change="releaseFocus"
    >
      <option
        v-for="(option, index) in options"
        :key="index"
        :value="option.value"
        :title="option.hint"
      >
        {{ option.title }}
      </option>
    </select>
    <ChevronDown class="muted" />
  </span>
</template>

<style scoped>
.select {
  position: relative;
  display: inline-flex;
  align-items: center;
  min-width: 0;
}

select {
  width: 100%;
  padding-right: 26px;
  appearance: none;
  cursor: pointer;
  field-sizing: content;
}

.lucide {
  position: absolute;
  right: 7px;
  pointer-events: none;
}
</style>
