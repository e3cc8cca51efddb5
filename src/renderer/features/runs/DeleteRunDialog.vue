<script setup lang="ts">
import type { RunSummary } from '@core/contracts/types';
import { fetchJson, projectApi, createRunParams } from '../../lib/api';
import { useNotificationStore } from '../../stores/notifications';
import { useWorkspaceStore } from '../../stores/workspace';
import BaseButton from '../../ui/BaseButton.vue';
import BaseDialog from '../../ui/BaseDialog.vue';

const { projectId, run } = defineProps<{
  projectId: string;
  run: Pick<RunSummary, 'id' | 'name'>;
}>();
const isOpen = defineModel<boolean>('open', { required: true });

const workspace = useWorkspaceStore();
const notifications = useNotificationStore();

async function deleteRun(): Promise<void> {
  isOpen.value = false;
  const param = createRunParams(projectId, run.id);
  await notifications.runWithErrorToast(fetchJson(projectApi.runs[':run'].$delete({ param })));
  workspace.refresh('runs');
}
</script>

<template>
  <BaseDialog v-model:open="isOpen" :title="`Delete “${run.name}”?`">
    <p class="muted">Its scores and its model are removed for good. Labels are kept.</p>
    <template #actions>
      <BaseButton @click="isOpen = false">Keep</BaseButton>
      <BaseButton kind="danger" @click="deleteRun">Delete</BaseButton>
    </template>
  </BaseDialog>
</template>
