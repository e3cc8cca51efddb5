<script setup lang="ts">
import { computed, defineAsyncComponent, ref, watch } from 'vue';
import { screens } from '../../pages/screens';
import ProjectOpenError from '../../features/import/ProjectOpenError.vue';
import { useNotificationStore } from '../../stores/notifications';
import { useNavigation } from '../../lib/navigation';
import { useTrainingStore } from '../../stores/training';
import { useWorkspaceStore } from '../../stores/workspace';
import BaseButton from '../../ui/BaseButton.vue';
import StateMessage from '../../ui/StateMessage.vue';
import DeleteRunDialog from '../../features/runs/DeleteRunDialog.vue';
import RelocateDatasetForm from './RelocateDatasetForm.vue';
import SideBar from './SideBar.vue';
import StatusBar from './StatusBar.vue';
import UnsavedEditsAlert from './UnsavedEditsAlert.vue';

const NoRunsEmptyState = defineAsyncComponent(
  () => import('../../features/runs/NoRunsEmptyState.vue'),
);

const navigation = useNavigation();
const workspace = useWorkspaceStore();
const training = useTrainingStore();
const notifications = useNotificationStore();
const isDeleteDialogOpen = ref(false);
const screen = computed(
  () => screens.find(({ name }) => name === navigation.screenName) ?? screens[0],
);

watch(
  () => workspace.project?.id,
  (projectId) => projectId && notifications.runWithErrorToast(training.resumeJob(projectId)),
  { immediate: true },
);
</script>

<template>
  <div v-if="workspace.project" class="shell">
    <SideBar :project="workspace.project" :current-screen="screen.name" />
    <main class="screen" :aria-label="screen.title">
      <RelocateDatasetForm v-if="workspace.project.problem" :project="workspace.project" />
      <component :is="screen.view" v-if="!screen.needsRun" :project="workspace.project" />
      <NoRunsEmptyState v-else-if="workspace.runs.length === 0" :project="workspace.project" />
      <component
        :is="screen.view"
        v-else-if="workspace.run"
        :key="workspace.run.id"
        :project="workspace.project"
        :run="workspace.run"
      />
      <StateMessage
        v-else-if="workspace.runErrorMessage"
        kind="failed"
        title="The run could not be read"
        :text="workspace.runErrorMessage"
        @retry="workspace.reloadRun"
      >
        <BaseButton kind="danger" @click="isDeleteDialogOpen = true">Delete this run</BaseButton>
        <DeleteRunDialog
          v-if="workspace.selectedRun"
          v-model:open="isDeleteDialogOpen"
          :project-id="workspace.project.id"
          :run="workspace.selectedRun"
        />
      </StateMessage>
      <StateMessage v-else kind="loading" title="Loading the run" />
    </main>
    <StatusBar />
  </div>
  <main v-else class="screen">
    <ProjectOpenError
      v-if="workspace.errorMessage"
      title="The project could not be opened"
      :text="workspace.errorMessage"
      :corruption="workspace.corruption"
      @retry="workspace.refresh('all')"
    />
    <StateMessage v-else kind="loading" title="Opening the project" />
  </main>
  <UnsavedEditsAlert />
</template>

<style scoped>
.shell {
  display: grid;
  grid-template: 'side main' minmax(0, 1fr) 'side status' auto / auto minmax(0, 1fr);
  height: 100%;
}
</style>
