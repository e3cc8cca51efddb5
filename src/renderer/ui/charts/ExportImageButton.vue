<script setup lang="ts">
import { ImageDown } from '@lucide/vue';
import BaseButton from '../BaseButton.vue';
import { useDesignTokens } from './design-tokens';

const { name, draw } = defineProps<{
  /** The file name, without the extension. */
  name: string;
  draw: () => HTMLCanvasElement;
}>();

const getToken = useDesignTokens();

function saveImage(): void {
  const sourceCanvas = draw();
  const { width, height } = sourceCanvas;
  const outputCanvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = outputCanvas.getContext('2d') as CanvasRenderingContext2D;
  // Fill the background: viewers show transparency as white, which would hide light text.
  context.fillStyle = getToken.value('surface');
  context.fillRect(0, 0, width, height);
  context.drawImage(sourceCanvas, 0, 0);
  Object.assign(document.createElement('a'), {
    href: outputCanvas.toDataURL(),
    download: `${name}.png`,
  }).click();
}
</script>

<template>
  <BaseButton class="save" :icon="ImageDown" :label="`Save as PNG: ${name}`" @click="saveImage" />
</template>

<style scoped>
.button.save {
  position: absolute;
  z-index: 2;
  width: 24px;
  height: 24px;
  opacity: 0;
}

:hover > .button.save,
.button.save:focus-visible {
  opacity: 1;
}
</style>
