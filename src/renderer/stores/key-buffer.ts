import { promiseTimeout, useEventListener } from '@vueuse/core';
import { defineStore } from 'pinia';
import { watch } from 'vue';
import { canReplayKeyEvent, replayKeyEvent } from '../lib/keyboard';
import { useNavigation } from '../lib/navigation';

/**
 * Buffers key events while the displayed items are about to change, then replays them in order, so
 * that the result does not depend on typing speed.
 */
export const useKeyBuffer = defineStore('type-ahead', () => {
  const navigation = useNavigation();
  const bufferedEvents: KeyboardEvent[] = [];
  let pendingCount = 0;
  let isReplaying = false;

  /** Buffers key events until `operation`, which determines their target items, settles. */
  async function bufferKeysUntil<Result>(operation: Promise<Result>): Promise<Result> {
    pendingCount++;
    try {
      return await operation;
    } finally {
      pendingCount--;
      void replayEvents();
    }
  }

  /** Buffers `event` if buffering is active, and returns whether the event was consumed. */
  function tryBufferEvent(event: KeyboardEvent): boolean {
    if (!event.isTrusted || (pendingCount === 0 && bufferedEvents.length === 0)) return false;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) bufferedEvents.push(event);
    return true;
  }

  async function replayEvents(): Promise<void> {
    if (isReplaying) return;
    isReplaying = true;
    while (pendingCount === 0 && bufferedEvents.length > 0) {
      // Yield a macrotask, as between real key events, so that the previous update completes.
      await promiseTimeout(0);
      const event = pendingCount === 0 && bufferedEvents.shift();
      if (event) replayKeyEvent(event);
    }
    isReplaying = false;
  }

  function clearBuffer(): void {
    bufferedEvents.length = 0;
  }

  // A buffered key may open a text field, so later text input must be buffered too.
  useEventListener(
    'keydown',
    (event) => bufferedEvents.length > 0 && canReplayKeyEvent(event) && tryBufferEvent(event),
    {
      capture: true,
    },
  );
  watch(() => [navigation.projectId, navigation.screenName].join(), clearBuffer, { flush: 'sync' });

  return { bufferKeysUntil, tryBufferEvent, clearBuffer };
});
