import { useEventListener } from '@vueuse/core';

/** Controls that opt out, such as zoom buttons, and text boxes in which Enter starts a line. */
const REPEATABLE_SELECTOR = '[data-repeats], textarea';
const CLICKABLE_SELECTOR = 'button, [role=option]';

/**
 * Makes a double click, or a held Enter key, activate a control once. The first activation often
 * advances to another item, and a second would edit that item before the user has seen it.
 */
export function useRepeatGuard(): void {
  function cancelRepeat(event: Event, isRepeat: (target: Element) => boolean): void {
    const { target } = event;
    if (!(target instanceof Element) || !isRepeat(target) || target.closest(REPEATABLE_SELECTOR))
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  useEventListener(
    'click',
    (event) =>
      cancelRepeat(event, (target) => event.detail > 1 && !!target.closest(CLICKABLE_SELECTOR)),
    { capture: true },
  );
  useEventListener(
    'keydown',
    (event) => cancelRepeat(event, () => event.repeat && event.key === 'Enter'),
    { capture: true },
  );
}
