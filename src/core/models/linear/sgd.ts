import { z } from 'zod';
import type { ComputeContext } from '../../features/context';
import { logSigmoid, sigmoid } from '../../math/stats/softmax';
import type { Classifier, TrainingSet } from '../classifier';
import { createObjectCodec } from '../../util/codec';
import { createNote } from '../../util/notes';
import { computeCenteredFeatures, sumVariances } from './centered-features';
import { linearModelFields, type LinearModel } from './model';
import { createStochasticMethods, stochasticOptions, type UpdateRule } from './stochastic';
import { linearInspection } from './inspection';

const options = z.object({
  loss: z
    .enum(['hinge', 'log'])
    .default('hinge')
    .describe('Hinge gives scores, like a support vector machine; log gives probabilities'),
  alpha: z.coerce
    .number()
    .min(0)
    .max(1e6)
    .optional()
    .describe('L2 regularization strength: the penalty on large weights'),
  ...stochasticOptions.shape,
});

type Options = z.output<typeof options>;

interface SgdModel extends LinearModel {
  /** Set if the fit derived `alpha` from the features. */
  scaledAlpha?: number;
}

/** As in scikit-learn. It suits features whose variances sum to `REFERENCE_VARIANCE` or more. */
const DEFAULT_ALPHA = 1e-4;
const REFERENCE_VARIANCE = 100;

const hingeLossRule = {
  link: 'none',
  computeLoss: (margin) => Math.max(0, 1 - margin),
  computeGradientMagnitude: (margin) => Number(margin < 1),
  getSamplingProbability: (margin) => (margin < 1.3 ? 1 : 1 / ((margin - 0.3) ** 2) ** 2),
  getStepSize: (epoch) => 1.2 / (1 + epoch * 0.5),
} satisfies Partial<UpdateRule>;

const logLossRule = {
  link: 'sigmoids',
  computeLoss: (margin) => -logSigmoid(margin),
  computeGradientMagnitude: (margin) => sigmoid(-margin),
  getSamplingProbability: (margin) => 4 * sigmoid(-margin),
  getStepSize: (epoch) => 3 / (1 + epoch * 0.5),
} satisfies Partial<UpdateRule>;

const methods = createStochasticMethods<Options>(({ loss, alpha = DEFAULT_ALPHA }) => ({
  ...(loss === 'hinge' ? hingeLossRule : logLossRule),
  penalty: alpha,
  usesImportanceWeights: true,
  patience: 2,
}));

export const sgd: Classifier<Options, SgdModel> = {
  name: 'sgd',
  title: 'Stochastic gradient descent',
  summary: 'A linear model that learns from one item at a time, with hinge or log loss.',
  options,
  ...linearInspection,
  codec: createObjectCodec<SgdModel>({
    ...linearModelFields,
    scaledAlpha: 'scaledAlpha',
  }),
  ...methods,
  async fit(data, options, context) {
    const scaledAlpha = await scaleAlpha(data, options, context);
    const alpha = options.alpha ?? scaledAlpha;
    return { ...(await methods.fit(data, { ...options, alpha }, context)), scaledAlpha };
  },
  async fitEach(data, classSplits, options, context) {
    const scaledAlpha = await scaleAlpha(data, options, context);
    const alpha = options.alpha ?? scaledAlpha;
    const models = await methods.fitEach(data, classSplits, { ...options, alpha }, context);
    return models.map((model) => ({ ...model, scaledAlpha }));
  },
  summarize: ({ scaledAlpha }) => ({
    notes: scaledAlpha ? [createNote('scaled-alpha', scaledAlpha)] : [],
  }),
};

/**
 * Scales the default `alpha` by the total variance, since small features need large weights.
 * Returns undefined if `alpha` is not tuned.
 */
async function scaleAlpha(
  { features, tunesPenalty }: TrainingSet,
  { alpha }: Options,
  { backend }: ComputeContext,
): Promise<number | undefined> {
  if (alpha !== undefined || !tunesPenalty) return undefined;
  const scale = Math.min(
    1,
    sumVariances(await computeCenteredFeatures(features, backend)) / REFERENCE_VARIANCE,
  );
  return Number((DEFAULT_ALPHA * (scale || 1)).toPrecision(1));
}
