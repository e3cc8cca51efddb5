import type { ItemTable } from '@core/data/item-table';
import { InputError } from '@core/util/errors';
import { isPresetApplicable, presets } from '@core/training/presets';
import { runConfigSchema, type RunConfig, type RunConfigInput } from '@core/training/run-config';
import { findDefinition } from '@core/util/component-definition';
import { formatNameList } from '@core/util/text';
import { normalizeFilterField, parseFilter } from '@core/data/filter';
import { allowAllPolicy, type Authorized } from '../platform/path-policy';
import { decodeFlags, type Flags } from './flags';

/** Builds the run configuration from `flags`, with defaults for absent options. */
export function decodeRunConfig(flags: Flags): Authorized<RunConfig> {
  return parseRunConfig(decodeRunConfigInput(flags));
}

/**
 * Builds the run configuration from `--preset` and the other flags, which override it. A filter
 * replaces the preset's filter on the same field.
 *
 * @throws InputError if the preset is unknown, or `items` lacks a field that it requires.
 */
export function decodeRunConfigWithPreset(flags: Flags, items: ItemTable): Authorized<RunConfig> {
  const presetName = flags['preset'] as string | undefined;
  if (presetName === undefined) return decodeRunConfig(flags);
  const options = decodeRunConfigInput(flags);
  const preset = findDefinition(presetName, presets, 'preset');
  if (!isPresetApplicable(preset, items)) {
    throw new InputError(
      `The preset ${preset.name} needs the fields ${formatNameList(preset.requiredFields)}, which come from ` +
        'file names such as M-001-01.bmp. Open a folder of such files.',
    );
  }
  const runConfig = parseRunConfig({ ...preset.runConfig, ...options, where: options.where });
  const overriddenFields = new Set(runConfig.filters.map(normalizeFilterField));
  const presetFilters = (preset.runConfig.where ?? [])
    .map(parseFilter)
    .filter((filter) => !overriddenFields.has(normalizeFilterField(filter)));
  return { ...runConfig, filters: [...presetFilters, ...runConfig.filters] };
}

function decodeRunConfigInput(flags: Flags): RunConfigInput {
  return decodeFlags<RunConfigInput>(flags, {
    features: 'features',
    model: 'model',
    strategy: 'strategy',
    split: 'split',
    label: 'label',
    group: 'group',
    where: 'where',
    trainWhere: 'trainWhere',
    classes: 'classes',
    threshold: 'threshold',
    positive: 'positive',
    seed: 'seed',
  });
}

function parseRunConfig(input: RunConfigInput): Authorized<RunConfig> {
  return allowAllPolicy.authorizeFeatures(runConfigSchema.parse(input));
}
