import { z } from 'zod';
import type { ComputeContext } from '../../features/context';
import { groupIndicesByCode } from '../../math/matrix/indices';
import { dot } from '../../math/optimize/lbfgs';
import { splitIntoRowBlocks } from '../../math/matrix/matrix';
import { applyAffine } from '../../math/linalg/products';
import { Random } from '../../math/random';
import { classWeightsOption } from '../class-weights';
import type { BinaryProblem, Classifier, TrainingSet } from '../classifier';
import type { Link } from '../inspection';
import { computeCenteredFeatures } from './centered-features';
import { OnlineLinearModel, createScaledRows, type ScaledRows } from './online-linear-model';
import { createLinearModel, scoreEachLinear, scoreLinear, type LinearModel } from './model';
import { createBinaryProblems, TWO_CLASS_PROBLEM, type LinearProblem } from './problems';

/** An online update rule in terms of the margin: the output, signed to be positive when correct. */
export interface UpdateRule {
  link: Link;
  /** Training keeps the weights with the lowest mean loss + penalty·‖w‖² / 2. */
  computeLoss(margin: number): number;
  penalty: number;
  /** Returns the magnitude of the loss gradient with respect to the margin, in [0, 1]. */
  computeGradientMagnitude(margin: number): number;
  /** Returns the probability of sampling a row with this margin in the next epoch. */
  getSamplingProbability(margin: number, meanAbsoluteMargin: number): number;
  /** Whether a row's gradient is divided by its sampling probability. */
  usesImportanceWeights: boolean;
  getStepSize(epoch: number): number;
  /** The number of consecutive epochs without sufficient improvement before stopping. */
  patience: number;
}

export const stochasticOptions = z.object({
  passes: z.coerce
    .number()
    .int()
    .min(1)
    .default(100)
    .describe('The maximum number of epochs (passes over the data)'),
  weights: classWeightsOption,
});

type Options = z.output<typeof stochasticOptions>;

/** Problems are trained together, with up to this many outputs over all rows. */
const OUTPUTS_PER_BATCH = 2 ** 24;
const MIN_SAMPLING_PROBABILITY = 0.02;
/** An epoch counts as an improvement if it lowers the objective by at least this fraction. */
const MIN_RELATIVE_IMPROVEMENT = 0.01;
/** The first epoch has no margins, so it samples about this many rows uniformly. */
const FIRST_EPOCH_ROW_COUNT = 4000;
/**
 * Below this many feature values, epochs are cheap, so they use every row and the patience
 * increases.
 */
const FULL_EPOCH_MAX_VALUES = 50_000;
const MAX_PATIENCE_FACTOR = 6;
const ROWS_PER_PENALTY_STEP = 32;

/** Creates the classifier methods for an update rule. More than two classes use one-vs-rest. */
export function createStochasticMethods<ModelOptions extends Options>(
  createRule: (options: ModelOptions) => UpdateRule,
): Required<
  Pick<
    Classifier<ModelOptions, LinearModel>,
    'estimateMemory' | 'fit' | 'fitEach' | 'score' | 'scoreEach'
  >
> {
  return {
    estimateMemory({ columnCount, classSizes }) {
      const modelBytes = 4 * columnCount * (classSizes.length > 2 ? classSizes.length : 1);
      // Training uses float64 weights.
      return { workingBytes: 3 * modelBytes, modelBytes };
    },
    async fit(data, options, context) {
      const labels = [...data.classes.keys()];
      const classSplits =
        labels.length === 2
          ? [TWO_CLASS_PROBLEM]
          : labels.map((label) => ({ negative: labels.toSpliced(label, 1), positive: [label] }));
      const rule = createRule(options);
      const { center, solutions } = await trainBinaryModels(
        data,
        classSplits,
        rule,
        options,
        context,
      );
      return createLinearModel(solutions, center, rule.link);
    },
    async fitEach(data, classSplits, options, context) {
      const rule = createRule(options);
      const { center, solutions } = await trainBinaryModels(
        data,
        classSplits,
        rule,
        options,
        context,
      );
      return solutions.map((coefficients) => createLinearModel([coefficients], center, rule.link));
    },
    score: scoreLinear,
    scoreEach: scoreEachLinear,
  };
}

/**
 * Trains one binary model per class split. Most rows soon have a large margin and no gradient, so
 * after each epoch one matrix product computes all margins, and the next epoch mainly samples rows
 * with a small or negative margin.
 */
async function trainBinaryModels(
  data: TrainingSet,
  classSplits: BinaryProblem[],
  rule: UpdateRule,
  options: Options,
  { backend, seed, reportProgress }: ComputeContext,
): Promise<{ center: Float32Array; solutions: Float64Array[] }> {
  const { features } = data;
  const rows = createScaledRows(await computeCenteredFeatures(features, backend));
  const rowsByClass = groupIndicesByCode(data.labels, data.classes.length);
  const problems = createBinaryProblems(data, classSplits, options.weights);
  const batchSize = Math.ceil(Math.min(64, OUTPUTS_PER_BATCH / features.rowCount));
  const solutions: Float64Array[] = [];
  for (let batchStart = 0; batchStart < problems.length; batchStart += batchSize) {
    const states = problems
      .slice(batchStart, batchStart + batchSize)
      .map(
        (problem) => new BinaryTrainingState(problem, rows, rowsByClass, rule, new Random(seed)),
      );
    for (
      let epoch = 0, activeStates = states;
      epoch < options.passes && activeStates.length > 0;
      epoch++
    ) {
      const epochCoefficients = activeStates.map((state) => state.runEpoch(epoch));
      const outputMatrix = await applyAffine(
        features,
        createLinearModel(epochCoefficients, rows.center, 'none'),
        backend,
      );
      const outputs = new Float32Array(features.rowCount * activeStates.length);
      for (const { start, values } of splitIntoRowBlocks(outputMatrix))
        outputs.set(values, start * activeStates.length);
      activeStates.forEach((state, index) =>
        state.evaluateEpoch(
          epochCoefficients[index],
          outputs.subarray(index),
          epochCoefficients.length,
        ),
      );
      activeStates = activeStates.filter((state) => !state.isFinished);
      reportProgress({
        loss: states.reduce((sum, { bestObjective }) => sum + bestObjective, 0) / states.length,
      });
    }
    solutions.push(...states.map(({ bestCoefficients }) => bestCoefficients));
  }
  return { center: rows.center, solutions };
}

/** The training state of one binary model. */
class BinaryTrainingState {
  bestCoefficients: Float64Array = new Float64Array();
  bestObjective = Infinity;
  isFinished = false;
  private noImprovementCount = 0;
  private readonly model: OnlineLinearModel;
  private readonly rowIndices: Int32Array;
  /** The sample weight of each of `rowIndices`, negated for the negative class. */
  private readonly targets: Float32Array;
  private readonly samplingProbabilities: Float32Array;
  private readonly minSamplingProbability: number;
  private readonly patience: number;

  constructor(
    problem: LinearProblem,
    rows: ScaledRows,
    rowsByClass: Int32Array[],
    private readonly rule: UpdateRule,
    private readonly random: Random,
  ) {
    this.model = new OnlineLinearModel(rows);
    this.rowIndices = new Int32Array(problem.rowCount);
    this.targets = new Float32Array(problem.rowCount);
    let offset = 0;
    problem.targets.forEach((target, label) => {
      if (target === 0) return;
      this.rowIndices.set(rowsByClass[label], offset);
      this.targets.fill(target, offset, (offset += rowsByClass[label].length));
    });
    this.samplingProbabilities = new Float32Array(problem.rowCount).fill(
      Math.min(1, FIRST_EPOCH_ROW_COUNT / problem.rowCount),
    );
    const inverseSize = FULL_EPOCH_MAX_VALUES / (problem.rowCount * rows.features.columnCount);
    this.minSamplingProbability = Math.min(1, Math.max(MIN_SAMPLING_PROBABILITY, inverseSize));
    this.patience = rule.patience * Math.min(MAX_PATIENCE_FACTOR, 1 + Math.floor(2 * inverseSize));
  }

  /** Runs one epoch and returns its averaged coefficients, [columnCount + 1]. */
  runEpoch(epoch: number): Float64Array {
    const { model, rule, rowIndices, targets, samplingProbabilities, random } = this;
    // Sample weights scale the sampling frequency, which has lower variance than scaling the step.
    const order: number[] = [];
    for (let index = 0, cumulativeWeight = random.uniform(); index < rowIndices.length; index++) {
      cumulativeWeight += samplingProbabilities[index] * Math.abs(targets[index]);
      for (; cumulativeWeight >= 1; cumulativeWeight--) order.push(index);
    }
    random.shuffle(order);
    const stepSize = rule.getStepSize(epoch);
    const representedRowCount = epoch === 0 ? order.length : rowIndices.length;
    const batchCount = Math.max(1, Math.ceil(order.length / ROWS_PER_PENALTY_STEP));
    for (let batchIndex = 0; batchIndex < batchCount; batchIndex++) {
      for (const index of order.slice(
        batchIndex * ROWS_PER_PENALTY_STEP,
        (batchIndex + 1) * ROWS_PER_PENALTY_STEP,
      )) {
        const sign = Math.sign(targets[index]);
        let magnitude = rule.computeGradientMagnitude(sign * model.predictRow(rowIndices[index]));
        if (rule.usesImportanceWeights && epoch > 0)
          magnitude = Math.min(1, magnitude / samplingProbabilities[index]);
        if (magnitude > 0) model.updateWeights(sign * magnitude * stepSize);
      }
      model.applyPenalty((stepSize * rule.penalty * representedRowCount) / batchCount);
    }
    return model.takeAveragedCoefficients();
  }

  /**
   * Updates the best coefficients, the sampling probabilities and the stopping criterion.
   *
   * @param outputs The output for training row `row` is at `row * stride`.
   */
  evaluateEpoch(coefficients: Float64Array, outputs: Float32Array, stride: number): void {
    const { rule, rowIndices, targets, samplingProbabilities } = this;
    let totalLoss = 0;
    let absoluteMarginSum = 0;
    for (let index = 0; index < rowIndices.length; index++) {
      const margin = (samplingProbabilities[index] =
        (targets[index] > 0 ? 1 : -1) * outputs[rowIndices[index] * stride]);
      totalLoss += Math.abs(targets[index]) * rule.computeLoss(margin);
      absoluteMarginSum += Math.abs(margin);
    }
    for (let index = 0; index < rowIndices.length; index++) {
      const probability = rule.getSamplingProbability(
        samplingProbabilities[index],
        absoluteMarginSum / rowIndices.length,
      );
      samplingProbabilities[index] =
        probability < 1 ? Math.max(this.minSamplingProbability, probability) : 1;
    }
    const weights = coefficients.subarray(0, -1);
    const objective = totalLoss / rowIndices.length + (rule.penalty * dot(weights, weights)) / 2;
    const hasImproved =
      objective <
      this.bestObjective * (1 - MIN_RELATIVE_IMPROVEMENT) - MIN_RELATIVE_IMPROVEMENT ** 2;
    this.noImprovementCount = hasImproved ? 0 : this.noImprovementCount + 1;
    if (!(objective >= this.bestObjective))
      [this.bestCoefficients, this.bestObjective] = [coefficients, objective];
    this.isFinished = objective === 0 || this.noImprovementCount >= this.patience;
  }
}
