<script setup lang="ts">
import { useTitle } from '@vueuse/core';
import { onUnmounted } from 'vue';
import { RouterView } from 'vue-router';
import DropZone from './shell/DropZone.vue';
import ErrorToast from './shell/ErrorToast.vue';
import ShortcutsDialog from './shell/ShortcutsDialog.vue';
import { desktop } from '../lib/api';
import { useNavigation } from '../lib/navigation';
import { useRepeatGuard } from '../stores/repeat-guard';
import { useShortcutRegistry, useShortcuts } from '../stores/shortcuts';
import { useWorkspaceStore } from '../stores/workspace';

useRepeatGuard();

const navigation = useNavigation();
const workspace = useWorkspaceStore();
const registry = useShortcutRegistry();

useTitle(() => (workspace.project ? `${workspace.project.name} – Offdiag` : 'Offdiag'));
useShortcuts('Everywhere', [
  { keys: ['?'], label: 'all keys', run: () => (registry.isDialogOpen = true) },
]);

const stopListening = desktop?.onCommand((command) => {
  if (command.kind === 'open') void navigation.openDataset(command.path);
  else if (command.kind === 'keys') registry.isDialogOpen = true;
  else if (command.kind === 'show' && command.screen === 'start') void navigation.showStart();
  else if (command.kind === 'show') void navigation.showScreen(command.screen);
});
onUnmounted(() => stopListening?.());
</script>

<template>
  <RouterView v-slot="{ Component, route }">
    <component :is="Component" :key="route.params.projectId ?? route.query.path" />
  </RouterView>
  <DropZone />
  <ShortcutsDialog />
  <ErrorToast />
</template>
