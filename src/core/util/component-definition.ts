import type { z } from 'zod';
import { InputError } from './errors';
import { formatNameList } from './text';
import type { ComponentConfig } from './component-config';

/** A model, strategy or feature step that users select by name, with options: `knn:k=3,p=2`. */
export interface ComponentDefinition<Options = unknown> {
  name: string;
  /** The display name. */
  title: string;
  /** One sentence for the Train form and the docs. */
  summary: string;
  /** An object schema that parses string values. Every option has a description. */
  options: z.ZodType<Options> & { shape: z.ZodRawShape };
  /** Option values that menus without option controls list as separate entries. */
  variants?: ComponentVariant[];
}

export interface ComponentVariant {
  title: string;
  options: Record<string, string>;
}

export interface ConfiguredComponent<Definition extends ComponentDefinition> {
  definition: Definition;
  options: unknown;
}

/**
 * Finds the component that `config` names, and validates and converts its options.
 *
 * @param noun The kind of component, for error messages.
 * @throws InputError for an unknown name or option, or an invalid value.
 */
export function resolveComponent<Definition extends ComponentDefinition>(
  config: ComponentConfig,
  definitions: readonly Definition[],
  noun: string,
): ConfiguredComponent<Definition> {
  const definition = findDefinition(config.name, definitions, noun);
  return { definition, options: resolveOptions(config, definition) };
}

/** Adds the current default of each option that `config` omits. Its `text` is unchanged. */
export function fillDefaults(
  config: ComponentConfig,
  definitions: readonly ComponentDefinition[],
  noun: string,
): ComponentConfig {
  const { options } = resolveComponent(config, definitions, noun);
  const defaults = Object.entries(options as Record<string, unknown>)
    .filter(([option, value]) => value !== undefined && !Object.hasOwn(config.options, option))
    .map(([option, value]): [string, string] => [option, String(value)]);
  return { ...config, options: { ...config.options, ...Object.fromEntries(defaults) } };
}

export function findDefinition<Definition extends { name: string }>(
  name: string,
  definitions: readonly Definition[],
  noun: string,
): Definition {
  const definition = definitions.find((candidate) => candidate.name === name.toLowerCase());
  if (definition) return definition;
  const names = definitions.map((candidate) => candidate.name);
  throw new InputError(`There is no ${noun} "${name}". Choose from ${formatNameList(names, 30)}.`);
}

/**
 * Validates and converts the options of `config`, and applies their defaults.
 * @throws InputError for an unknown, empty, invalid or missing option.
 */
export function resolveOptions<Options>(
  config: ComponentConfig,
  definition: ComponentDefinition<Options>,
): Options {
  const optionNames = Object.keys(definition.options.shape);
  const providedOptions: Record<string, string> = {};
  for (const [option, value] of Object.entries(config.options)) {
    if (!optionNames.includes(option)) {
      const help =
        optionNames.length > 0 ? `It takes ${formatNameList(optionNames)}.` : 'It takes none.';
      throw new InputError(`${definition.name} has no option "${option}". ${help}`);
    }
    if (!value.trim()) {
      throw new InputError(
        `The option "${option}" of ${definition.name} needs a value: ${option}=…`,
      );
    }
    providedOptions[option] = value.trim();
  }
  const result = definition.options.safeParse(providedOptions);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const option = String(path[0]);
  throw new InputError(
    option in providedOptions
      ? `${definition.name} cannot take ${option}=${providedOptions[option]}. ${message}.`
      : `${definition.name} needs the option ${option}=…`,
  );
}
