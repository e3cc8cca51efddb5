<script setup lang="ts">
import type { ProjectView } from '@core/contracts/types';
import { ref } from 'vue';
import LabelImportDialog from '../../features/labeling/LabelImportDialog.vue';
import ModelDialog from '../../features/external-runs/ModelDialog.vue';
import ScoresDialog from '../../features/external-runs/ScoresDialog.vue';
import { useNavigation } from '../../lib/navigation';
import BaseDialog from '../../ui/BaseDialog.vue';

const { project, file, path } = defineProps<{ project: ProjectView; file: File; path: string }>();
const emit = defineEmits<{ close: [] }>();

const FILE_ROLES = [
  { role: 'scores', title: 'A model’s scores', text: 'Review its errors on this project’s items.' },
  { role: 'labels', title: 'Labels', text: 'Apply them to this project’s items, as one edit.' },
  { role: 'data', title: 'Other data', text: 'Open it as a separate project.' },
] as const;

type FileRole = (typeof FILE_ROLES)[number]['role'] | 'model';

const navigation = useNavigation();
const selectedRole = ref<FileRole | null>(/\.onnx$/i.test(path) ? 'model' : null);

function selectRole(role: FileRole): void {
  selectedRole.value = role;
  if (role !== 'data') return;
  emit('close');
  void navigation.openDataset(path);
}
</script>

<template>
  <ModelDialog
    v-if="selectedRole === 'model'"
    :project="project"
    :file="path"
    @close="emit('close')"
  />
  <ScoresDialog
    v-else-if="selectedRole === 'scores'"
    :project="project"
    :file="path"
    @close="emit('close')"
  />
  <LabelImportDialog
    v-else-if="selectedRole === 'labels'"
    :project="project"
    :file="file"
    @imported="navigation.showScreen('data')"
    @close="emit('close')"
  />
  <BaseDialog v-else open :title="`What does ${file.name} hold?`" @update:open="emit('close')">
    <div class="stack">
      <button
        v-for="{ role, title, text } in FILE_ROLES"
        :key="role"
        type="button"
        class="card"
        @click="selectRole(role)"
      >
        <b>{{ title }}</b>
        <span class="muted">{{ text }}</span>
      </button>
    </div>
  </BaseDialog>
</template>

<style scoped>
.card {
  display: grid;
  padding: 10px 14px;
}

.card:hover {
  background: var(--surface-hover);
}
</style>
