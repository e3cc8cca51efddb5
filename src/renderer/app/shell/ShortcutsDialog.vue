<script setup lang="ts">
import { computed } from 'vue';
import { useShortcutRegistry, type Shortcut } from '../../stores/shortcuts';
import BaseDialog from '../../ui/BaseDialog.vue';
import KeyCap from '../../ui/KeyCap.vue';

const registry = useShortcutRegistry();

const sections = computed(() => {
  const shortcutsByTitle = new Map<string, Shortcut[]>();
  for (const { title, shortcuts } of registry.groups) {
    if (shortcuts.length > 0)
      shortcutsByTitle.set(title, [...(shortcutsByTitle.get(title) ?? []), ...shortcuts]);
  }
  return shortcutsByTitle;
});
</script>

<template>
  <BaseDialog v-model:open="registry.isDialogOpen" title="Keyboard shortcuts" :width="620">
    <div class="sections">
      <section v-for="[title, shortcuts] in sections" :key="title" class="stack">
        <h3>{{ title }}</h3>
        <div v-for="{ label, keys, keyCaps } in shortcuts" :key="label" class="row">
          <span class="grow muted">{{ label }}</span>
          <KeyCap v-for="name in keyCaps ?? keys" :key="name" :name="name" />
        </div>
      </section>
    </div>
  </BaseDialog>
</template>

<style scoped>
.sections {
  columns: 2;
  column-gap: 40px;
}

section {
  padding-bottom: 18px;
  break-inside: avoid;
}

.row {
  gap: 4px;
}
</style>
