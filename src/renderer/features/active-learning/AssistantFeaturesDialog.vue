<script setup lang="ts">
import type { ProjectView } from '@core/contracts/types';
import { ref } from 'vue';
import BaseButton from '../../ui/BaseButton.vue';
import BaseDialog from '../../ui/BaseDialog.vue';
import BaseAlert from '../../ui/BaseAlert.vue';
import { useCatalog } from '../training/fields';
import FeatureSteps from '../training/FeatureSteps.vue';

const { features } = defineProps<{ project: ProjectView; features: string }>();
const emit = defineEmits<{ choose: [features: string]; close: [] }>();

const pendingFeatures = ref(features);
const { data: catalog, errorMessage } = useCatalog();

function applyFeatures(): void {
  emit('choose', pendingFeatures.value);
  emit('close');
}
</script>

<template>
  <BaseDialog title="The assistant’s features" open @update:open="emit('close')">
    <p class="muted">Used for suggestions, the queue order and similar items.</p>
    <BaseAlert v-if="errorMessage" kind="failure">{{ errorMessage }}</BaseAlert>
    <FeatureSteps v-if="catalog" v-model="pendingFeatures" :project="project" :catalog="catalog" />
    <template #actions>
      <BaseButton @click="emit('close')">Cancel</BaseButton>
      <BaseButton kind="primary" @click="applyFeatures">Use these</BaseButton>
    </template>
  </BaseDialog>
</template>
