<script setup lang="ts">
import { getErrorMessage } from '@core/util/errors';
import { formatBytes } from '@core/util/quantities';
import type { RecentProject } from '@core/contracts/types';
import { ref } from 'vue';
import { api, fetchJson } from '../../lib/api';
import BaseButton from '../../ui/BaseButton.vue';
import BaseDialog from '../../ui/BaseDialog.vue';
import BaseAlert from '../../ui/BaseAlert.vue';
import { useViewStateStore } from '../../stores/view-state-store';
import { useApiQuery } from '../../lib/query';

const { project } = defineProps<{ project: RecentProject }>();
const emit = defineEmits<{ close: []; deleted: [] }>();

const STORAGE_CATEGORIES = [
  ['labels', 'Labels and notes'],
  ['runs', 'Runs and their models'],
  ['backups', 'Backups'],
  ['cache', 'Cache, rebuilt when needed'],
  ['total', 'Total'],
] as const;

const viewStateStore = useViewStateStore();
const storageApi = api.storage[':project'];
const param = { project: project.id };
const sizeQuery = useApiQuery(
  ['storageSize'],
  () => param,
  () => fetchJson(storageApi.$get({ param })),
);
const isConfirming = ref(false);
const isBusy = ref(false);
const errorMessage = ref<string | null>(null);

async function runAction(action: () => Promise<void>): Promise<void> {
  [isBusy.value, errorMessage.value] = [true, null];
  await action().catch((error: unknown) => (errorMessage.value = getErrorMessage(error)));
  isBusy.value = false;
}

async function clearCache(): Promise<void> {
  await fetchJson(storageApi.cache.$delete({ param }));
  await sizeQuery.reload();
}

async function deleteProject(): Promise<void> {
  await viewStateStore.removeProject(project.id);
  await fetchJson(storageApi.$delete({ param }));
  emit('deleted');
}
</script>

<template>
  <BaseDialog
    :open="true"
    :title="isConfirming ? `Delete the project of ${project.name}?` : `Storage of ${project.name}`"
    @update:open="emit('close')"
  >
    <template v-if="isConfirming">
      <p>Its labels, notes, runs and backups are deleted permanently. This cannot be undone.</p>
      <p class="muted path">The data stays as it is: {{ project.path }}</p>
    </template>
    <template v-else>
      <p class="hint path">{{ project.directory }}</p>
      <table class="table" aria-label="Size">
        <tbody>
          <tr v-for="[category, title] in STORAGE_CATEGORIES" :key="category" :class="category">
            <th scope="row">{{ title }}</th>
            <td class="number">
              {{ sizeQuery.data.value ? formatBytes(sizeQuery.data.value[category]) : '…' }}
            </td>
          </tr>
        </tbody>
      </table>
    </template>
    <BaseAlert v-if="errorMessage ?? sizeQuery.errorMessage.value" kind="failure">{{
      errorMessage ?? sizeQuery.errorMessage.value
    }}</BaseAlert>
    <template #actions>
      <!-- Positioned away from "Delete project…", so that a double click cannot confirm. -->
      <template v-if="isConfirming">
        <BaseButton @click="emit('close')">Keep it</BaseButton>
        <BaseButton kind="danger" :disabled="isBusy" @click="runAction(deleteProject)"
          >Delete permanently</BaseButton
        >
      </template>
      <template v-else>
        <BaseButton kind="danger" @click="isConfirming = true">Delete project…</BaseButton>
        <span class="grow" />
        <BaseButton
          :disabled="isBusy || !sizeQuery.data.value?.cache"
          @click="runAction(clearCache)"
          >Clear cache</BaseButton
        >
      </template>
    </template>
  </BaseDialog>
</template>

<style scoped>
.path {
  overflow-wrap: anywhere;
}

th {
  font-weight: inherit;
}

.total {
  font-weight: 600;
}
</style>
