import { decode, encode } from 'cbor-x';
import { expect, test } from 'vitest';
import { InputError } from '@core/util/errors';
import { range } from '@core/math/matrix/indices';
import { Random } from '@core/math/random';
import { validatePipelineConfig, fitPipeline, scorePipeline } from '@core/training/pipeline';
import { formatNote } from '@core/util/notes';
import { parseMethodConfig } from '@core/training/run-config';
import { createTestContext } from '../../../helpers/context';
import { createSyntheticReader } from '../../../helpers/synthetic-reader';

const SHAPE = { width: 16, height: 16, channels: 1 } as const;
const sampleNoise = (key: number, x: number, y: number) => new Random(key, y * 16 + x).nextInt(30);

/** Creates a vertical bar for even keys and a horizontal one for odd keys. Class 1 has no item. */
function createBarItems(count = 20) {
  const reader = createSyntheticReader(
    SHAPE,
    (key, x, y) => ((key % 2 ? y : x) === 8 ? 220 : 0) + sampleNoise(key, x, y),
  );
  const keys = range(count);
  const labels = keys.map((key) => (key % 2) * 2);
  return { reader, keys, labels, classes: ['vertical', 'diagonal', 'horizontal'], groups: null };
}

test.for([
  ['auto', 'auto'],
  ['auto', 'logistic'],
  ['pixels', 'auto'],
  ['gray+project:dims=500+standardize', 'logistic'],
  ['gradients+kernel', 'sgd:loss=hinge'],
])(
  '%s with %s scores new items identically after serialization, and ranks an unseen class last',
  async ([features, model]) => {
    const trainingItems = createBarItems();
    const pipeline = await fitPipeline(
      trainingItems,
      parseMethodConfig({ features, model }),
      createTestContext(),
    );
    const serializedPipeline = encode(pipeline);
    expect(serializedPipeline.length).toBeLessThan(100_000);

    const keys = Int32Array.of(101, 100);
    const scores = await scorePipeline(
      decode(serializedPipeline),
      createBarItems().reader,
      keys,
      createTestContext(9),
    );
    expect(scores).toEqual(
      await scorePipeline(pipeline, trainingItems.reader, keys, createTestContext()),
    );
    expect([...scores.predicted]).toEqual([2, 0]);
    const [verticalScore, diagonalScore, horizontalScore] = scores.values;
    expect(diagonalScore).toBeLessThan(Math.min(verticalScore, horizontalScore));
    if (scores.kind === 'probability') expect(diagonalScore).toBe(0);
  },
);

test('auto separates gray images that differ only in brightness and reports its features', async () => {
  const reader = createSyntheticReader(
    SHAPE,
    (key, x, y) => (key % 2 ? 180 : 60) + sampleNoise(key, x, y),
  );
  const pipelineConfig = parseMethodConfig({ features: 'auto', model: 'auto' });
  const pipeline = await fitPipeline(
    { ...createBarItems(), reader },
    pipelineConfig,
    createTestContext(),
  );
  const keys = range(40).slice(20);
  const { predicted } = await scorePipeline(pipeline, reader, keys, createTestContext());
  expect(predicted).toEqual(keys.map((key) => (key % 2) * 2));
  expect(pipeline.summary.notes!.map(formatNote).join(' ')).toMatch(
    /Chose the features gradients.* Chose /,
  );
});

test.for([
  [
    'pixels',
    'pixels+pca',
    (key: number, x: number, y: number) =>
      new Random(key % 4, y * 16 + x).nextInt(25) + 7 * sampleNoise(key + 9, x, y),
  ],
  [
    'edges',
    'gradients',
    (key: number, x: number, y: number) =>
      (Math.floor(([x, y, x + y, 16 + x - y][key % 4] + key * 0.37) / 2) % 2) * 60 +
      6 * sampleNoise(key, x, y),
  ],
] as const)(
  'auto selects %s when they separate the classes',
  async ([, expectedFeatures, getPixel]) => {
    const reader = createSyntheticReader(SHAPE, getPixel);
    const keys = range(160);
    const trainingItems = {
      reader,
      keys,
      labels: keys.map((key) => key % 4),
      classes: [...'abcd'],
      groups: null,
    };
    const context = createTestContext();
    const pipeline = await fitPipeline(
      trainingItems,
      parseMethodConfig({ features: 'auto', model: 'logistic' }),
      context,
    );
    expect(pipeline.summary.notes!.map(formatNote)[0]).toContain(
      `Chose the features ${expectedFeatures}`,
    );
    expect(Math.max(...reader.reads.flat())).toBe(159);

    reader.reads.length = 0;
    await fitPipeline(
      trainingItems,
      parseMethodConfig({ features: 'auto', model: 'gda' }),
      context,
    );
    expect(reader.reads).toEqual([]);
    const testKeys = range(260).slice(160);
    const { predicted } = await scorePipeline(pipeline, reader, testKeys, context);
    expect(testKeys.filter((key, index) => predicted[index] === key % 4).length).toBeGreaterThan(
      60,
    );
  },
);

test('scorePipeline returns the same scores with and without chunking', async () => {
  const trainingItems = createBarItems();
  const pipeline = await fitPipeline(
    trainingItems,
    parseMethodConfig({ features: 'pixels', model: 'logistic' }),
    createTestContext(),
  );
  const widePipeline = { ...pipeline, features: { ...pipeline.features, itemBytes: 2 ** 25 } };
  trainingItems.reader.reads.length = 0;
  const chunkedScores = await scorePipeline(
    widePipeline,
    trainingItems.reader,
    range(5),
    createTestContext(),
  );
  expect(trainingItems.reader.reads).toEqual([[0, 1], [2, 3], [4]]);
  expect(chunkedScores).toEqual(
    await scorePipeline(pipeline, trainingItems.reader, range(5), createTestContext()),
  );
});

test.for([
  [{ features: 'pixles' }, /no feature step "pixles"/],
  [{ features: 'pixels+pca:dims=0' }, /pca cannot take dims=0/],
  [{ features: 'pca+pixels' }, /must come before pca/],
  [{ features: '' }, /no feature step ""/],
  [{ model: 'logistic:k=3' }, /no option "k"/],
  [{ strategy: 'all' }, /no strategy "all"/],
] as const)('method validation rejects %j before reading data', ([invalidConfig, message]) => {
  const validateConfig = () =>
    validatePipelineConfig(
      parseMethodConfig({ features: 'auto', model: 'auto', ...invalidConfig }),
    );
  expect(validateConfig).toThrow(InputError);
  expect(validateConfig).toThrow(message);
});

test('fitPipeline rejects fewer than two classes, and a table step on images', async () => {
  const fit = (count: number, features: string) =>
    fitPipeline(
      createBarItems(count),
      parseMethodConfig({ features, model: 'auto' }),
      createTestContext(),
    );
  await expect(fit(1, 'pixels')).rejects.toThrow(/Every training item has the label "vertical"/);
  await expect(fit(0, 'pixels')).rejects.toThrow(/no labeled items/);
  await expect(fit(2, 'columns')).rejects.toThrow(/reads the rows of a table.*Use pixels/);
});
