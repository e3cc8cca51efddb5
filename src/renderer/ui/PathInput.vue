<script setup lang="ts">
import { FolderOpen } from '@lucide/vue';
import { desktop } from '../lib/api';
import { useDropTarget } from '../lib/drop-target';
import BaseButton from './BaseButton.vue';

const {
  kind,
  label,
  acceptsDrop,
  placeholder = undefined,
} = defineProps<{
  kind: 'folder' | 'file';
  label: string;
  placeholder?: string;
  /** Whether it receives files that are dropped anywhere on the window. */
  acceptsDrop?: boolean;
}>();
const path = defineModel<string>({ required: true });
if (acceptsDrop) useDropTarget({ label, onDrop: (droppedPath) => (path.value = droppedPath) });

async function browseForPath(): Promise<void> {
  path.value = (await desktop?.pickPath(kind)) ?? path.value;
}
</script>

<template>
  <div class="row">
    <input
      v-model.trim="path"
      class="input grow"
      spellcheck="false"
      :aria-label="label"
      :placeholder="placeholder"
    />
    <BaseButton
      v-if="desktop"
      :icon="FolderOpen"
      :label="`Choose a ${kind}`"
      @click="browseForPath"
    />
  </div>
</template>
