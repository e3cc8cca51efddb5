<script setup lang="ts">
import { CHANGE_KINDS, formatChangedItem, type ScanChanges } from '@core/data/changes';
import { formatCount } from '@core/util/text';
import { computed, ref } from 'vue';
import BaseButton from '../../ui/BaseButton.vue';
import BaseDialog from '../../ui/BaseDialog.vue';

const { changes } = defineProps<{ changes: ScanChanges }>();

const isDialogOpen = ref(false);
const groups = computed(() =>
  CHANGE_KINDS.filter((kind) => changes[kind] > 0).map((kind) => {
    const lines = changes.items.filter((item) => item.kind === kind).map(formatChangedItem);
    const title = `${formatCount(changes[kind])} ${kind}`;
    return { title, lines, unlistedCount: changes[kind] - lines.length };
  }),
);
</script>

<template>
  <section v-if="groups.length > 0" class="stack" aria-label="Last rescan">
    <h2>Last rescan</h2>
    <p>{{ groups.map(({ title }) => title).join(', ') }}</p>
    <p v-if="changes.removed > 0" class="hint">A removed item gets its label back if it returns.</p>
    <BaseButton class="details" @click="isDialogOpen = true">List the changes</BaseButton>
    <BaseDialog v-model:open="isDialogOpen" title="Changes in the last rescan" :width="680">
      <section v-for="{ title, lines, unlistedCount } in groups" :key="title" class="stack">
        <h2>{{ title }}</h2>
        <div>
          <p v-for="line in lines" :key="line" class="item">{{ line }}</p>
          <p v-if="unlistedCount > 0" class="hint">and {{ formatCount(unlistedCount) }} more</p>
        </div>
      </section>
    </BaseDialog>
  </section>
</template>

<style scoped>
.details {
  align-self: start;
}

.item {
  overflow-wrap: anywhere;
}
</style>
