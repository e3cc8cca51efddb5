<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue';
import type { Component } from 'vue';
import BaseButton from './BaseButton.vue';

const {
  kind = 'empty',
  icon = undefined,
  text = null,
  onRetry = undefined,
} = defineProps<{
  kind?: 'empty' | 'loading' | 'failed';
  title: string;
  /** The cause and the suggested action. The default slot holds the action buttons. */
  text?: string | null;
  icon?: Component;
  /** With `@retry`, a retry button is shown. */
  onRetry?: () => unknown;
}>();
</script>

<template>
  <div class="state" :class="kind" :role="kind === 'failed' ? 'alert' : 'status'">
    <span v-if="kind === 'loading'" class="spinner" />
    <span v-else-if="kind === 'failed' || icon" class="icon"
      ><component :is="icon ?? TriangleAlert"
    /></span>
    <b>{{ title }}</b>
    <p v-if="text" class="muted">{{ text }}</p>
    <div v-if="onRetry || $slots.default" class="row wrap">
      <BaseButton v-if="onRetry" @click="onRetry()">Try again</BaseButton> <slot />
    </div>
  </div>
</template>

<style scoped>
.state {
  display: flex;
  flex: 1;
  flex-direction: column;
  gap: 6px;
  align-items: center;
  justify-content: center;
  padding: 32px 24px;
  text-align: center;
}

p {
  text-wrap: balance;
  max-width: 420px;
}

.row {
  justify-content: center;
  max-width: 640px;
  margin-top: 10px;
}

.icon {
  display: flex;
  margin-bottom: 6px;
  padding: 12px;
  border-radius: 50%;
  background: var(--surface-hover);
  color: var(--text-muted);
}

.icon .lucide {
  width: 20px;
  height: 20px;
}

.failed .icon {
  background: var(--error-soft);
  color: var(--error);
}

/* Delay the spinner, so that it does not flash during fast loads. */
.loading {
  animation: appear 0.2s 0.25s backwards;
}

@keyframes appear {
  from {
    opacity: 0;
  }
}

.spinner {
  width: 22px;
  height: 22px;
  border: 2px solid var(--line);
  border-top-color: var(--accent);
  border-radius: 50%;
  animation: spin 0.8s linear infinite;
}

@keyframes spin {
  to {
    rotate: 1turn;
  }
}
</style>
