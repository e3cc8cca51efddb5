<script setup lang="ts">
import { useTemplateRef, watchPostEffect } from 'vue';

const { image } = defineProps<{ image: ImageData; label: string }>();

const canvas = useTemplateRef('canvas');
watchPostEffect(() => canvas.value?.getContext('2d')?.putImageData(image, 0, 0));
</script>

<template>
  <canvas ref="canvas" :width="image.width" :height="image.height" role="img" :aria-label="label" />
</template>

<style scoped>
canvas {
  display: block;
  width: 100%;
  border-radius: var(--radius);
  aspect-ratio: var(--image-aspect, 1);
}
</style>
