import { usePreferredDark } from '@vueuse/core';
import { computed, type ComputedRef } from 'vue';

/** Returns a getter for CSS design tokens such as `accent`, which updates with the color scheme. */
export function useDesignTokens(): ComputedRef<(name: string) => string> {
  const isDark = usePreferredDark();
  return computed(() => {
    void isDark.value;
    const style = getComputedStyle(document.documentElement);
    return (name) => style.getPropertyValue(`--${name}`).trim();
  });
}
