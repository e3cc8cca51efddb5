<script setup lang="ts">
import { formatPlural } from '@core/util/text';
import { computed, ref } from 'vue';
import { desktop } from '../../lib/api';
import { useEditStore } from '../../stores/edits';
import { createTransferUrl } from '../../stores/pending-edits';
import BaseButton from '../../ui/BaseButton.vue';
import BaseAlert from '../../ui/BaseAlert.vue';

const edits = useEditStore();
const address = ref('');
const isTransferred = ref(false);
const transferUrl = computed(
  () => edits.unsavedCount > 0 && createTransferUrl(address.value, edits.listPendingEdits()),
);

function transferEdits(): void {
  if (!transferUrl.value) return;
  // This page keeps its copy of the edits, since it cannot detect whether the new page loads.
  window.open(transferUrl.value, '_blank', 'noreferrer');
  isTransferred.value = true;
}
</script>

<template>
  <Teleport to="body">
    <BaseAlert v-if="edits.errorMessage" class="unsaved" kind="failure">
      <div class="stack">
        <div class="row">
          <p class="grow">
            <b>{{ formatPlural(edits.unsavedCount, 'edit is', 'edits are') }} not saved.</b>
            {{ edits.errorMessage }}
          </p>
          <BaseButton @click="edits.retryEdits()">Try again</BaseButton>
          <BaseButton kind="quiet" @click="edits.discardEdits()">Discard</BaseButton>
        </div>
        <template v-if="edits.disconnected && !desktop">
          <form class="row" @submit.prevent="transferEdits">
            <input
              v-model="address"
              class="input grow"
              aria-label="New address"
              autocomplete="off"
              placeholder="Start Offdiag again, and paste the address that it prints"
            />
            <BaseButton type="submit" kind="primary" :disabled="!transferUrl"
              >Save in a new tab</BaseButton
            >
          </form>
          <p v-if="isTransferred">
            Once the new tab says Saved, close this one. No edit is applied twice.
          </p>
        </template>
      </div>
    </BaseAlert>
  </Teleport>
</template>

<style scoped>
.unsaved {
  position: fixed;
  z-index: 31;
  bottom: 44px;
  left: 50%;
  width: min(680px, 90vw);
  box-shadow: var(--shadow-large);
  pointer-events: auto;
  translate: -50%;
}
</style>
