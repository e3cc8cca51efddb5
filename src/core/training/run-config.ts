import { z } from 'zod';
import { parseFilter, type Filter } from '../data/filter';
import {
  formatFeatureConfig,
  parseComponentConfig,
  parseFeatureConfig,
  type ComponentConfig,
  type StepConfig,
} from '../util/component-config';
import { splitOnce } from '../util/escapes';
import { parseClassConfig, type ClassConfig } from './classes';

/** How a pipeline is fitted. */
export interface MethodConfig {
  features: StepConfig[];
  model: ComponentConfig;
  strategy?: ComponentConfig;
}

/** Either a filter that selects the training items, or a named split such as `kfold:5`. */
export type SplitConfig = { text: string } & (
  { kind: 'filter'; filter: Filter } | { kind: 'named'; name: string; size?: number }
);

/** What is predicted, on which items, and how it is scored. */
export interface TaskConfig {
  /** Defaults to the dataset's predefined split, or to five folds if it has none. */
  split?: SplitConfig;
  /** A field to predict in place of the project's labels. */
  label?: string;
  /** A group field that overrides the project's, or `none`. */
  group?: string;
  filters: Filter[];
  trainFilters: Filter[];
  classes?: ClassConfig;
  /** For a binary task: the minimum score at which `positive` is predicted. */
  threshold?: number;
  positive?: string;
  seed: number;
}

/** All parameters of a run, as plain data. Each component keeps its `text` for display. */
export interface RunConfig extends MethodConfig, TaskConfig {}

/** A run configuration as the command line and the form write it. The keys are public. */
export const runConfigTextSchema = z.object({
  features: z.string().default('auto'),
  model: z.string().default('auto'),
  strategy: z.string().optional(),
  split: z.string().optional(),
  label: z.string().optional(),
  group: z.string().optional(),
  where: z.array(z.string()).default([]),
  trainWhere: z.array(z.string()).default([]),
  classes: z.string().optional(),
  threshold: z.number().optional(),
  positive: z.string().optional(),
  seed: z.int32().default(0),
});

export type RunConfigText = z.output<typeof runConfigTextSchema>;
export type RunConfigInput = z.input<typeof runConfigTextSchema>;
export type MethodText = Pick<RunConfigText, keyof MethodConfig>;
export type TaskText = Omit<RunConfigText, keyof MethodConfig>;

/** Converts the input of the command line or the API to a `RunConfig`. */
export const runConfigSchema = runConfigTextSchema.transform(parseRunConfig);

/**
 * Parses the syntax alone, so it loads no registry and never throws. Names and values are validated
 * against the registries and the data where they are used.
 */
export function parseRunConfig(text: RunConfigText): RunConfig {
  return { ...parseMethodConfig(text), ...parseTaskConfig(text) };
}

export function parseTaskConfig(text: TaskText): TaskConfig {
  const { label, group, where, trainWhere, threshold, positive, seed } = text;
  return {
    label,
    group,
    threshold,
    positive,
    seed,
    split: text.split === undefined ? undefined : parseSplitConfig(text.split),
    filters: where.map(parseFilter),
    trainFilters: trainWhere.map(parseFilter),
    classes: text.classes === undefined ? undefined : parseClassConfig(text.classes),
  };
}

export function parseMethodConfig({ features, model, strategy }: MethodText): MethodConfig {
  return {
    features: parseFeatureConfig(features),
    model: parseComponentConfig(model),
    strategy: strategy ? parseComponentConfig(strategy) : undefined,
  };
}

export function parseSplitConfig(text: string): SplitConfig {
  if (splitOnce(text, '=')[1] !== undefined) {
    return { kind: 'filter', filter: parseFilter(text), text };
  }
  const [name, size] = splitOnce(text.trim().toLowerCase(), ':');
  return { kind: 'named', name, size: size === undefined ? undefined : Number(size), text };
}

/** Formats `config` in the user's spelling. */
export function formatRunConfig(config: RunConfig): RunConfigText {
  return { ...formatMethodConfig(config), ...formatTaskConfig(config) };
}

export function formatMethodConfig({ features, model, strategy }: MethodConfig): MethodText {
  return { features: formatFeatureConfig(features), model: model.text, strategy: strategy?.text };
}

export function formatTaskConfig(config: TaskConfig): TaskText {
  return {
    split: config.split?.text,
    label: config.label,
    group: config.group,
    where: config.filters.map(({ text }) => text),
    trainWhere: config.trainFilters.map(({ text }) => text),
    classes: config.classes?.text,
    threshold: config.threshold,
    positive: config.positive,
    seed: config.seed,
  };
}

/** Returns whether the features and the model are both `auto`, regardless of the strategy. */
export function isAutoMethod({ features, model }: MethodConfig): boolean {
  return features.length === 1 && features[0].name === 'auto' && model.name === 'auto';
}
