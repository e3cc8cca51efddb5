import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { featureSteps } from '@core/features/registry';
import { strategies } from '@core/models/multiclass/strategies';
import { classifiers } from '@core/models/registry';
import { resolveMethod } from '@core/training/pipeline';
import { formatRunConfig, runConfigSchema } from '@core/training/run-config';
import { createComponentConfig } from '@core/util/component-config';
import {
  fillDefaults,
  resolveComponent,
  type ComponentDefinition,
} from '@core/util/component-definition';
import { runConfigCodec } from '@main/storage/codecs/run-record';

test('runConfigCodec and formatRunConfig round-trip arbitrary stored text', async () => {
  const unit = fc.constantFrom(...'aB1 !\\,/=:+()-', 'tree:', 'embed:model=', '__proto__');
  const text = fc.string({ unit, minLength: 1 });
  const storedConfigArbitrary = fc.record({
    features: text,
    model: text,
    strategy: text,
    split: text,
    where: fc.array(text),
    trainWhere: fc.array(text),
    classes: text,
    seed: fc.nat(),
  });
  await fc.assert(
    fc.property(storedConfigArbitrary, (storedValue) => {
      const config = runConfigCodec.decode(storedValue);
      expect(formatRunConfig(config)).toEqual(storedValue);
      expect(runConfigCodec.encode(config)).toEqual(storedValue);
    }),
    { seed: 1 },
  );
});

test.for([...featureSteps, ...classifiers, ...strategies] as ComponentDefinition[])(
  'filling in the defaults of $name changes no option',
  (componentDefinition) => {
    const config = createComponentConfig(componentDefinition.name, {
      model: componentDefinition.name === 'embed' ? 'net.onnx' : undefined,
    });
    const filledConfig = fillDefaults(config, [componentDefinition], 'component');
    expect(resolveComponent(filledConfig, [componentDefinition], 'component')).toEqual(
      resolveComponent(config, [componentDefinition], 'component'),
    );
  },
);

test('a stored run keeps its options after a default changes, and prints as it was written', () => {
  const writtenConfig = runConfigSchema.parse({
    features: 'gray+pca',
    model: 'KNN',
    strategy: 'ovo',
  });
  const resolvedConfig = { ...writtenConfig, ...resolveMethod(writtenConfig) };
  const decodedConfig = runConfigCodec.decode(
    JSON.parse(JSON.stringify(runConfigCodec.encode(resolvedConfig))),
  );
  expect(decodedConfig).toEqual(resolvedConfig);
  expect(formatRunConfig(decodedConfig)).toEqual(formatRunConfig(writtenConfig));

  const { definition, options } = resolveComponent(writtenConfig.model, classifiers, 'model');
  const changedDefinition: ComponentDefinition = {
    ...definition,
    options: z.object({ ...definition.options.shape, k: z.coerce.number().default(999) }),
  };
  expect(resolveComponent(writtenConfig.model, [changedDefinition], 'model').options).toMatchObject(
    { k: 999 },
  );
  expect(resolveComponent(decodedConfig.model, [changedDefinition], 'model').options).toEqual(
    options,
  );
});
