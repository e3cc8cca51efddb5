<script setup lang="ts">
import type { ProjectView, RunSummary } from '@core/contracts/types';
import { refThrottled } from '@vueuse/core';
import { computed, toRef } from 'vue';
import { fetchJson, projectApi } from '../../lib/api';
import DescriptionList from '../../ui/DescriptionList.vue';
import ItemCaption from '../../widgets/gallery/ItemCaption.vue';
import ItemImage from '../../widgets/gallery/ItemImage.vue';
import { getAspectRatio } from '../../widgets/gallery/tile-layout';
import { formatItemTitle } from '../../lib/format';
import { useApiQuery } from '../../lib/query';

const { project, run, itemKey } = defineProps<{
  project: ProjectView;
  run: RunSummary | null;
  itemKey: number;
}>();

const FETCH_THROTTLE_MS = 50;

// Throttled, as a pointer move crosses hundreds of points whose images would delay the gallery's.
const key = refThrottled(
  toRef(() => itemKey),
  FETCH_THROTTLE_MS,
);
const { data } = useApiQuery(
  ['hoverCard', project.id],
  () => ({ run: run?.id, keys: [key.value] }),
  (json) => fetchJson(projectApi.labels.cards.$post({ param: { project: project.id }, json })),
  { keepPrevious: true },
);
const item = computed(() => data.value?.[0]);
</script>

<template>
  <div
    v-if="item"
    class="hover"
    :class="project.mediaType"
    role="tooltip"
    :style="{ '--image-aspect': getAspectRatio(project) }"
  >
    <DescriptionList v-if="item.cells" class="hint tabular-nums" :entries="item.cells" />
    <ItemImage v-else :project="project" :item-key="item.key" />
    <ItemCaption :item="item" :run="run" />
    <p class="hint truncate">{{ formatItemTitle(item) }}</p>
  </div>
</template>

<style scoped>
.hover {
  position: absolute;
  z-index: 3;
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 2px;
  width: 126px;
  padding: 6px;
  border: 1px solid var(--line);
  border-radius: var(--radius-large);
  background: var(--surface-raised);
  box-shadow: var(--shadow-large);
  pointer-events: none;
}

.hover.rows {
  width: 180px;
  padding: 6px 10px;
}

.description-list {
  grid-template-columns: fit-content(65%) minmax(0, 1fr);
  gap: 0 10px;
  color: var(--text);
  white-space: nowrap;
}

.description-list > :deep(*) {
  overflow: hidden;
  text-overflow: ellipsis;
}
</style>
