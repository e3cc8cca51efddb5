<script setup lang="ts">
import StateMessage from '../ui/StateMessage.vue';
import { useCatalog } from '../features/training/fields';
import type { ScreenProps } from '../stores/workspace';
import TrainingPanel from '../features/training/TrainingPanel.vue';

defineProps<ScreenProps>();

const { data: catalog, errorMessage, reload } = useCatalog();
</script>

<template>
  <TrainingPanel v-if="catalog" :project="project" :catalog="catalog" />
  <StateMessage
    v-else-if="errorMessage"
    kind="failed"
    title="The models could not be listed"
    :text="errorMessage"
    @retry="reload"
  />
  <StateMessage v-else kind="loading" title="Loading" />
</template>
