import { z } from 'zod';
import { InputError } from '../util/errors';
import { featureSteps } from '../features/registry';
import { classifiers } from '../models/registry';
import { formatNameList } from '../util/text';
import { withComponentOption } from '../util/component-config';
import { runConfigSchema, type RunConfig } from './run-config';
import { findDefinition, type ComponentDefinition } from '../util/component-definition';

export const sweepSchema = z.object({
  runConfig: runConfigSchema,
  /**
   * An option of the model or of a feature step: `k`, or qualified with the component, `pca.dims`.
   */
  option: z.string(),
  values: z.array(z.string()).min(1).max(50),
});

export type Sweep = z.output<typeof sweepSchema>;

/** Returns a copy of `runConfig` in which the option `qualifiedName` is set to `value`. */
export function withSweptOption(
  runConfig: RunConfig,
  qualifiedName: string,
  value: string,
): RunConfig {
  const { option, stepIndex } = resolveOption(runConfig, qualifiedName);
  if (stepIndex === null)
    return { ...runConfig, model: withComponentOption(runConfig.model, option, value) };
  const step = withComponentOption(runConfig.features[stepIndex], option, value);
  return { ...runConfig, features: runConfig.features.with(stepIndex, step) };
}

/**
 * Finds the component that declares `qualifiedName`: the model, then the feature steps in reverse.
 *
 * @returns `stepIndex` is null for an option of the model.
 * @throws InputError if no component declares the option.
 */
export function resolveOption(
  runConfig: RunConfig,
  qualifiedName: string,
): { owner: string; option: string; stepIndex: number | null } {
  const [option, owner] = qualifiedName.trim().toLowerCase().split('.').reverse();
  const model = findDefinition(runConfig.model.name, classifiers, 'model');
  const stepDefinitions = runConfig.features.map(({ name }) =>
    findDefinition(name, featureSteps, 'feature step'),
  );
  const hasOption = ({ name, options }: ComponentDefinition): boolean =>
    (owner ?? name) === name && Object.hasOwn(options.shape, option);

  if (hasOption(model)) return { owner: model.name, option, stepIndex: null };
  const stepIndex = stepDefinitions.findLastIndex(hasOption);
  if (stepIndex >= 0) return { owner: stepDefinitions[stepIndex].name, option, stepIndex };
  const availableOptions = [model, ...stepDefinitions].flatMap(({ name, options }) =>
    Object.keys(options.shape).map((key) => `${name}.${key}`),
  );
  const help =
    availableOptions.length > 0
      ? `It has ${formatNameList(availableOptions)}.`
      : 'Choose a model or step that has it.';
  throw new InputError(`The run configuration has no option "${qualifiedName}" to sweep. ${help}`);
}
