import { featureSteps } from '@core/features/registry';
import { classifiers } from '@core/models/registry';
import { strategies } from '@core/models/multiclass/strategies';
import { describeComponent } from '@core/util/component-catalog';
import { runConfigTextSchema } from '@core/training/run-config';
import type { ComponentCatalog } from '@core/contracts/types';
import { listBackbones } from '../../storage/backbones';

export function createComponentCatalog(): ComponentCatalog {
  return {
    defaults: runConfigTextSchema.parse({}),
    features: featureSteps.map((step) => ({ ...describeComponent(step), reads: step.reads })),
    models: classifiers.map(describeComponent),
    strategies: strategies.map(describeComponent),
    backbones: listBackbones(),
  };
}
