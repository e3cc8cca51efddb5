<script setup lang="ts">
import {
  upscaleMap,
  applyGaussianBlur,
  type SaliencyMap,
} from '@core/analysis/explain/saliency-map';
import { computed } from 'vue';
import { useDesignTokens } from '../../ui/charts/design-tokens';
import RgbaCanvas from './RgbaCanvas.vue';
import { getOppositeTone, type AttributionTone } from './attribution-format';

/** Larger maps are smoothed, because their per-pixel values are mostly noise. */
const MAX_UNSMOOTHED_SIZE = 64;
const SIZE_TO_SIGMA_RATIO = 40;
const PIXELS_PER_PATCH = 8;

const { map, positiveTone, hasPatches } = defineProps<{
  map: SaliencyMap;
  positiveTone: AttributionTone;
  label: string;
  /** Whether the map's cells are overlapping patches instead of pixels. */
  hasPatches?: boolean;
}>();

const getToken = useDesignTokens();
const size = computed(() => Math.max(map.width, map.height));
const isPixelated = computed(() => !hasPatches && size.value <= MAX_UNSMOOTHED_SIZE);

function computeDisplayMap(): SaliencyMap {
  if (hasPatches) return applyGaussianBlur(upscaleMap(map, PIXELS_PER_PATCH), PIXELS_PER_PATCH / 2);
  return isPixelated.value ? map : applyGaussianBlur(map, size.value / SIZE_TO_SIGMA_RATIO);
}

function getRgbColor(tone: AttributionTone): number[] {
  return [1, 3, 5].map((index) => parseInt(getToken.value(tone).slice(index, index + 2), 16));
}

const image = computed(() => {
  const { width, height, values } = computeDisplayMap();
  const maxMagnitude = values.reduce((max, value) => Math.max(max, Math.abs(value)), 0);
  const [positiveColor, negativeColor] = [
    getRgbColor(positiveTone),
    getRgbColor(getOppositeTone(positiveTone)),
  ];
  const imageData = new ImageData(width, height);
  values.forEach((value, index) => {
    imageData.data.set(value > 0 ? positiveColor : negativeColor, 4 * index);
    imageData.data[4 * index + 3] = (255 * Math.abs(value)) / maxMagnitude;
  });
  return imageData;
});
</script>

<template>
  <RgbaCanvas :image="image" :label="label" :class="{ pixelated: isPixelated }" />
</template>
