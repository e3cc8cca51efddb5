<script setup lang="ts">
import { useTemplateRef, watchPostEffect } from 'vue';

const { bitmap, maxSize = Infinity } = defineProps<{
  bitmap: ImageBitmap;
  /** The maximum side length of the canvas, in pixels. */
  maxSize?: number;
}>();

const canvas = useTemplateRef('canvas');

watchPostEffect(() => {
  if (!canvas.value || bitmap.width === 0) return;
  const scale = Math.min(1, maxSize / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  // Setting a canvas's size allocates it again, even if the size is the same.
  if (canvas.value.width !== width) canvas.value.width = width;
  if (canvas.value.height !== height) canvas.value.height = height;
  canvas.value.getContext('2d', { alpha: false })?.drawImage(bitmap, 0, 0, width, height);
});
</script>

<template>
  <canvas ref="canvas" />
</template>

<style scoped>
canvas {
  display: block;
  width: 100%;
  height: 100%;
  object-fit: contain;
}
</style>
