import type { z } from 'zod';
import type { Classifier } from '../classifier';
import { createObjectCodec } from '../../util/codec';
import { linearModelFields, type LinearModel } from './model';
import { createStochasticMethods, stochasticOptions, type UpdateRule } from './stochastic';
import { linearInspection } from './inspection';

const computeZeroOneLoss = (margin: number): number => Number(margin <= 0);

const perceptronRule: UpdateRule = {
  link: 'none',
  computeLoss: computeZeroOneLoss,
  penalty: 0,
  computeGradientMagnitude: computeZeroOneLoss,
  getSamplingProbability: (margin, meanAbsoluteMargin) =>
    margin <= 0 ? 1 : ((0.2 * meanAbsoluteMargin) / margin) ** 2,
  usesImportanceWeights: false,
  getStepSize: () => 1,
  patience: 4,
};

export const perceptron: Classifier<z.output<typeof stochasticOptions>, LinearModel> = {
  name: 'perceptron',
  title: 'Perceptron',
  summary: 'A linear model that updates on each misclassified item and keeps its best weights.',
  options: stochasticOptions,
  ...linearInspection,
  codec: createObjectCodec<LinearModel>(linearModelFields),
  ...createStochasticMethods(() => perceptronRule),
};
