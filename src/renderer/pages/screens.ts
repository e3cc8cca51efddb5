import {
  AppWindow,
  ChartScatter,
  ChartSpline,
  Grid3x3,
  Images,
  Play,
  ScanSearch,
  Tag,
} from '@lucide/vue';
import { defineAsyncComponent, type Component } from 'vue';
import { SCREENS, type ScreenDefinition } from '@core/contracts/screens';

interface Screen extends ScreenDefinition {
  icon: Component;
  view: Component;
}

const DEFAULT_ICON = AppWindow;
const ICONS: Partial<Record<string, Component>> = {
  data: Images,
  label: Tag,
  train: Play,
  errors: Grid3x3,
  metrics: ChartSpline,
  map: ChartScatter,
  audit: ScanSearch,
};

const pageLoaders = import.meta.glob<Component>(['./*Page.vue', '!./{Start,Import}Page.vue']);

/** `SCREENS`, each with its icon and its page component. */
export const screens: Screen[] = SCREENS.map((definition) => {
  const path = `./${definition.title.replaceAll(' ', '')}Page.vue`;
  if (!(path in pageLoaders))
    throw new Error(`Screen "${definition.name}" has no page at ${path}.`);
  return {
    ...definition,
    icon: ICONS[definition.name] ?? DEFAULT_ICON,
    // A lazy route would leave the previous screen's shortcuts active while the page loads.
    view: defineAsyncComponent(pageLoaders[path]),
  };
});
