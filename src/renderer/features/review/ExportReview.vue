<script setup lang="ts">
import { Download } from '@lucide/vue';
import { z } from 'zod';
import { ref } from 'vue';
import { MAX_NAME_LENGTH } from '@core/labels/edit';
import type { ProjectView } from '@core/contracts/types';
import { projectApi } from '../../lib/api';
import { downloadResponse } from '../../lib/download';
import { useEditStore } from '../../stores/edits';
import { useNotificationStore } from '../../stores/notifications';
import { usePersistedState } from '../../stores/persisted-state';
import BaseButton from '../../ui/BaseButton.vue';
import BaseDialog from '../../ui/BaseDialog.vue';

const { project } = defineProps<{ project: ProjectView }>();

const edits = useEditStore();
const notifications = useNotificationStore();
const isOpen = ref(false);
const reviewer = usePersistedState('reviewer', z.object({ name: z.string() }), { name: '' });

async function saveReview(): Promise<void> {
  const { name } = reviewer.value;
  if (name === '') return;
  isOpen.value = false;
  await edits.waitUntilSaved();
  const request = projectApi.reviews.export.$post({
    param: { project: project.id },
    json: { name },
  });
  await notifications.runWithErrorToast(downloadResponse(request, `review-${name}.json`));
}
</script>

<template>
  <BaseButton kind="quiet" :icon="Download" label="Export the review" @click="isOpen = true" />
  <BaseDialog v-model:open="isOpen" title="Export the review">
    <p class="muted">
      Your labels, causes and notes, with no images, for a colleague to merge into a project of the
      same data.
    </p>
    <input
      v-model.trim="reviewer.name"
      class="input"
      aria-label="Your name"
      placeholder="Your name"
      :maxlength="MAX_NAME_LENGTH"
      @keydown.enter.prevent="$event.isComposing || saveReview()"
    />
    <template #actions>
      <BaseButton kind="primary" :disabled="reviewer.name === ''" @click="saveReview"
        >Save the review</BaseButton
      >
    </template>
  </BaseDialog>
</template>
