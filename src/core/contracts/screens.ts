export interface ScreenDefinition {
  /** The screen's segment of the URL, and its name in `MenuCommand`. */
  name: string;
  /**
   * Its component is `src/renderer/pages/<title without spaces>Page.vue`, which takes
   * `RunScreenProps` if `needsRun` is set, and else `ScreenProps`.
   */
  title: string;
  /** Until there is a run, the training prompt is shown instead. */
  needsRun?: boolean;
}

/** A project's screens. Each gets a URL, a sidebar entry, and a View menu entry with a shortcut. */
export const SCREENS: readonly ScreenDefinition[] = [
  { name: 'data', title: 'Data' },
  { name: 'label', title: 'Label' },
  { name: 'train', title: 'Train' },
  { name: 'errors', title: 'Errors', needsRun: true },
  { name: 'metrics', title: 'Metrics', needsRun: true },
  { name: 'map', title: 'Map' },
  { name: 'audit', title: 'Audit' },
];
