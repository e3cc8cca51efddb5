<script setup lang="ts">
import type { ProjectView } from '@core/contracts/types';
import { computed } from 'vue';
import { fetchJson, projectApi } from '../../lib/api';
import DescriptionList from '../../ui/DescriptionList.vue';
import StateMessage from '../../ui/StateMessage.vue';
import { useApiQuery } from '../../lib/query';

const { project, itemKey } = defineProps<{ project: ProjectView; itemKey: number }>();

const { data, errorMessage } = useApiQuery(
  ['rowCells', project.id],
  () => String(itemKey),
  (key) =>
    fetchJson(projectApi.items[':key'].$get({ param: { project: project.id, key }, query: {} })),
);
const cells = computed(() => data.value?.cells?.filter(({ name }) => name !== project.labelField));
</script>

<template>
  <div class="viewer">
    <StateMessage
      v-if="errorMessage"
      kind="failed"
      title="The row could not be read"
      :text="errorMessage"
    />
    <DescriptionList v-else class="tabular-nums" :entries="cells ?? []" />
  </div>
</template>

<style scoped>
.viewer {
  display: flex;
  flex: 1;
  min-height: 0;
  padding: var(--gutter);
  overflow: hidden auto;
  border-radius: var(--radius-large);
  background: var(--surface-sunken);
}

.description-list {
  grid-template-columns: minmax(0, 1fr) minmax(0, 1fr);
  gap: 8px 24px;
  width: 100%;
  margin: auto;
  font-size: var(--text-large);
}

.description-list :deep(dt) {
  text-align: right;
}
</style>
