<script setup lang="ts">
import { X } from '@lucide/vue';
import {
  DialogClose,
  DialogContent,
  DialogOverlay,
  DialogPortal,
  DialogRoot,
  DialogTitle,
} from 'reka-ui';
import BaseButton from './BaseButton.vue';

const { width = 460 } = defineProps<{
  title: string;
  width?: number;
  /** Whether the screen's shortcuts stay active while the dialog is open. */
  keepsShortcuts?: boolean;
}>();
const isOpen = defineModel<boolean>('open', { required: true });

function focusFirstField(event: Event): void {
  event.preventDefault();
  const dialog = event.target as HTMLElement;
  (dialog.querySelector<HTMLElement>('input, textarea') ?? dialog).focus();
}
</script>

<template>
  <DialogRoot v-model:open="isOpen">
    <DialogPortal>
      <DialogOverlay class="dialog-backdrop">
        <DialogContent
          class="dialog"
          :style="{ width: `${width}px` }"
          :aria-describedby="undefined"
          :data-keeps-shortcuts="keepsShortcuts || undefined"
          @open-auto-focus="focusFirstField"
        >
          <div class="row">
            <DialogTitle class="dialog-title grow truncate">{{ title }}</DialogTitle>
            <DialogClose as-child><BaseButton kind="quiet" :icon="X" label="Close" /></DialogClose>
          </div>
          <slot />
          <div v-if="$slots.actions" class="row dialog-actions"><slot name="actions" /></div>
        </DialogContent>
      </DialogOverlay>
    </DialogPortal>
  </DialogRoot>
</template>

<style>
.dialog-backdrop {
  position: fixed;
  z-index: 10;
  display: flex;
  flex-direction: column;
  align-items: center;
  padding: 24px;
  background: var(--backdrop);
  inset: 0;
}

/* This spacer fixes the dialog's top edge, and shrinks only if the dialog would overflow. */
.dialog-backdrop::before {
  flex: 0 1 16vh;
  content: '';
}

.dialog {
  display: flex;
  flex: none;
  flex-direction: column;
  gap: 14px;
  max-width: 100%;
  max-height: 100%;
  padding: 14px 20px 20px;
  overflow: auto;
  border: 1px solid var(--line);
  border-radius: var(--radius-large);
  outline: none;
  background: var(--surface);
  box-shadow: var(--shadow-large);
}

.dialog-title {
  font-size: 15px;
}

.dialog-actions {
  justify-content: flex-end;
}
</style>
