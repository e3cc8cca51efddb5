<script setup lang="ts">
import { X } from '@lucide/vue';
import { useNotificationStore } from '../../stores/notifications';
import BaseButton from '../../ui/BaseButton.vue';
import BaseAlert from '../../ui/BaseAlert.vue';

const notifications = useNotificationStore();
</script>

<template>
  <BaseAlert v-if="notifications.errorMessage" class="toast" kind="failure">
    {{ notifications.errorMessage }}
    <template #actions>
      <BaseButton
        kind="quiet"
        :icon="X"
        label="Dismiss"
        @click="notifications.errorMessage = null"
      />
    </template>
  </BaseAlert>
</template>

<style scoped>
.toast {
  position: fixed;
  z-index: 30;
  right: var(--gutter);
  bottom: 44px;
  max-width: 460px;
  box-shadow: var(--shadow-large);
  pointer-events: auto;
}
</style>
