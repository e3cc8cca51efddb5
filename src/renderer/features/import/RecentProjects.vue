<script setup lang="ts">
import { formatPlural } from '@core/util/text';
import { HardDrive, X } from '@lucide/vue';
import type { RecentProject } from '@core/contracts/types';
import { formatTimeAgo } from '@vueuse/core';
import { shallowRef } from 'vue';
import { api, fetchJson } from '../../lib/api';
import BaseButton from '../../ui/BaseButton.vue';
import BaseAlert from '../../ui/BaseAlert.vue';
import { useNotificationStore } from '../../stores/notifications';
import { useNavigation } from '../../lib/navigation';
import { useApiQuery } from '../../lib/query';
import ProjectStorageDialog from './ProjectStorageDialog.vue';

const navigation = useNavigation();
const notifications = useNotificationStore();
const {
  data: projects,
  errorMessage,
  reload: reloadProjects,
} = useApiQuery(
  ['recentProjects'],
  () => true,
  () => fetchJson(api.recent.$get()),
);
const storageDialogProject = shallowRef<RecentProject | null>(null);

async function removeRecentProject(projectId: string): Promise<void> {
  await notifications.runWithErrorToast(
    fetchJson(api.recent[':project'].$delete({ param: { project: projectId } })),
  );
  await reloadProjects();
}

async function handleProjectDeleted(): Promise<void> {
  storageDialogProject.value = null;
  await reloadProjects();
}
</script>

<template>
  <BaseAlert v-if="errorMessage" kind="failure">{{ errorMessage }}</BaseAlert>
  <section v-else-if="projects?.length" class="stack" aria-label="Recent projects">
    <h2>Recent projects</h2>
    <ul class="card">
      <li
        v-for="({ id, name, path, itemCount, openedAt }, index) in projects"
        :key="id"
        class="row"
      >
        <button type="button" class="row grow project" @click="navigation.openProject(id)">
          <b class="truncate name">{{ name }}</b>
          <span class="hint truncate grow" :title="path">{{ path }}</span>
          <span class="hint"
            >{{ formatPlural(itemCount, 'item') }} · {{ formatTimeAgo(new Date(openedAt)) }}</span
          >
        </button>
        <BaseButton
          kind="quiet"
          :icon="HardDrive"
          :label="`Storage of ${name}`"
          @click="storageDialogProject = projects[index]"
        />
        <BaseButton
          kind="quiet"
          :icon="X"
          :label="`Remove ${name} from this list`"
          @click="removeRecentProject(id)"
        />
      </li>
    </ul>
    <ProjectStorageDialog
      v-if="storageDialogProject"
      :project="storageDialogProject"
      @close="storageDialogProject = null"
      @deleted="handleProjectDeleted"
    />
  </section>
</template>

<style scoped>
ul {
  max-height: 212px;
  padding: 4px;
  overflow: auto;
  background: var(--surface);
}

li {
  padding-right: 4px;
  border-radius: var(--radius);
}

li:hover {
  background: var(--surface-hover);
}

.project {
  gap: 12px;
  height: 36px;
  padding-left: 12px;
  border-radius: inherit;
}

.name {
  max-width: 40%;
}
</style>
