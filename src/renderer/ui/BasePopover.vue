<script setup lang="ts">
import { PopoverContent, PopoverPortal, PopoverRoot, PopoverTrigger } from 'reka-ui';

defineProps<{ label: string }>();
const isOpen = defineModel<boolean>('open', { default: false });
</script>

<template>
  <PopoverRoot v-model:open="isOpen">
    <PopoverTrigger as-child><slot name="trigger" /></PopoverTrigger>
    <PopoverPortal>
      <PopoverContent
        class="popover stack"
        align="start"
        :side-offset="4"
        :collision-padding="12"
        :aria-label="label"
      >
        <slot />
      </PopoverContent>
    </PopoverPortal>
  </PopoverRoot>
</template>

<style>
.popover {
  z-index: 20;
  width: 280px;
  max-height: min(380px, var(--reka-popover-content-available-height));
  padding: 10px;
  overflow: auto;
  border: 1px solid var(--line-strong);
  border-radius: var(--radius-large);
  outline: none;
  background: var(--surface);
  box-shadow: var(--shadow-large);
}
</style>
