import { getErrorMessage } from '@core/util/errors';
import { useTimeoutFn } from '@vueuse/core';
import { defineStore } from 'pinia';
import { ref } from 'vue';

const MESSAGE_TIMEOUT_MS = 5000;

/** Holds a transient status message, and an error message that stays until it is dismissed. */
export const useNotificationStore = defineStore('notices', () => {
  const message = ref<string | null>(null);
  const errorMessage = ref<string | null>(null);
  const messageTimer = useTimeoutFn(() => (message.value = null), MESSAGE_TIMEOUT_MS, {
    immediate: false,
  });

  function showMessage(text: string): void {
    message.value = text;
    messageTimer.start();
  }

  /**
   * Resolves with the result of `action`. If it rejects, shows the error and resolves with null.
   */
  async function runWithErrorToast<Result>(action: Promise<Result>): Promise<Result | null> {
    try {
      return await action;
    } catch (error) {
      errorMessage.value = getErrorMessage(error);
      return null;
    }
  }

  return { message, errorMessage, showMessage, runWithErrorToast };
});
