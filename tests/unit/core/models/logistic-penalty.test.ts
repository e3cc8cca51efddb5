import { expect, test } from 'vitest';
import { range } from '@core/math/matrix/indices';
import { createMatrixView } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import type { TrainingSet } from '@core/models/classifier';
import { fitPipeline, getRefitConfig, type PipelineConfig } from '@core/training/pipeline';
import { formatNote } from '@core/util/notes';
import { parseMethodConfig } from '@core/training/run-config';
import { parseComponentConfig, parseFeatureConfig } from '@core/util/component-config';
import { createTestContext } from '../../../helpers/context';
import { createSyntheticReader } from '../../../helpers/synthetic-reader';
import { computeAccuracy, trainModel, createTrainingSet } from '../../../helpers/models';

const CLASS_COUNT = 20;
const COLUMN_COUNT = 12;

/** Noise dominates the first columns, so a strong penalty suppresses the informative ones. */
function createRows(rowCount: number, scale: number, seed: number): TrainingSet {
  const [centerRandom, random] = [new Random(0), new Random(seed)];
  const centers = Array.from({ length: CLASS_COUNT * COLUMN_COUNT }, () => centerRandom.normal());
  const values = Float32Array.from({ length: rowCount * COLUMN_COUNT }, (_, index) => {
    const noise = random.normal() * (index % COLUMN_COUNT < 3 ? 6 : 0.6);
    return scale * (centers[index % centers.length] + noise);
  });
  const labels = range(rowCount).map((row) => row % CLASS_COUNT);
  return {
    ...createTrainingSet(createMatrixView(values, COLUMN_COUNT), labels),
    tunesPenalty: true,
  };
}

test.each([
  { scale: 0.01, strategy: null },
  { scale: 10, strategy: null },
  { scale: 0.01, strategy: 'ovr' },
])(
  'without c, logistic is within 0.02 of the accuracy of the best c: %j',
  async ({ scale, strategy }) => {
    const [trainSet, testSet] = [createRows(600, scale, 1), createRows(2000, scale, 2)];
    async function evaluateSpec(spec: string) {
      const { score, summary } = await trainModel(spec, trainSet, strategy);
      const { predicted } = await score(testSet.features);
      return { accuracy: computeAccuracy(predicted, testSet.labels), notes: summary?.notes ?? [] };
    }
    const tunedResult = await evaluateSpec('logistic');
    for (const c of [1e-3, 1e-2, 0.1, 1, 10, 100, 1e3, 1e4, 1e5]) {
      const fixedResult = await evaluateSpec(`logistic:c=${c}`);
      expect(tunedResult.accuracy).toBeGreaterThan(fixedResult.accuracy - 0.02);
      expect(fixedResult.notes).toEqual([]);
    }
    const reportedC = /^Chose c=(\S+) on/.exec(tunedResult.notes.map(formatNote)[0])?.[1];
    expect((await evaluateSpec(`logistic:c=${reportedC}`)).accuracy).toBe(tunedResult.accuracy);
  },
);

test('with one row per class, logistic derives c from the feature variance', async () => {
  const { summary } = await trainModel('logistic', createRows(CLASS_COUNT, 0.01, 1));
  expect(summary?.notes?.map(formatNote)).toEqual([
    expect.stringMatching(/^Chose c=10000 from the variance/),
  ]);
});

test('c stays 1 on pixels, and when a pipeline stored without a search is fitted again', async () => {
  const keys = range(20);
  const reader = createSyntheticReader(
    { width: 16, height: 16, channels: 1 },
    (key, x, y) => 8 * (key % 2 ? x : y) + key,
  );
  const trainingItems = {
    reader,
    keys,
    labels: keys.map((key) => key % 2),
    classes: ['a', 'b'],
    groups: null,
  };
  const fit = (pipelineConfig: PipelineConfig) =>
    fitPipeline(trainingItems, pipelineConfig, createTestContext());
  const expectSameModel = async (pipelineConfig: PipelineConfig, model: string) =>
    expect((await fit(pipelineConfig)).model).toEqual(
      (await fit({ ...pipelineConfig, model: parseComponentConfig(model) })).model,
    );

  const pipelineConfig = parseMethodConfig({ features: 'auto', model: 'logistic' });
  const tunedPipeline = await fit(pipelineConfig);
  expect(tunedPipeline.summary.notes?.map(formatNote)).toContainEqual(
    expect.stringMatching(/^Chose c=/),
  );
  expect((await fit(getRefitConfig(tunedPipeline))).model).toEqual(tunedPipeline.model);
  await expectSameModel(getRefitConfig({ ...tunedPipeline, pipelineConfig }), 'logistic:c=1');
  await expectSameModel(
    { ...pipelineConfig, features: parseFeatureConfig('pixels') },
    'logistic:c=1',
  );
});

test('auto raises the c of a logistic candidate that underfits', async () => {
  const { summary } = await trainModel('auto', createRows(600, 0.01, 1));
  expect(summary?.notes?.map(formatNote)[0]).toMatch(/^Chose logistic regression \(c=\d+\)/);
});
