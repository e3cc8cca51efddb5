import { describe, expect, test } from 'vitest';
import { encodeCategorical } from '@core/data/categorical-column';
import type { DatasetReader, TableReader } from '@core/data/dataset-reader';
import { computeAttribution, type Attribution } from '@core/analysis/explain/attribution';
import type { SaliencyMap } from '@core/analysis/explain/saliency-map';
import { findNearestItems } from '@core/analysis/explain/nearest-items';
import { summarizeModel } from '@core/analysis/explain/model-summary';
import { range } from '@core/math/matrix/indices';
import { fitPipeline, scorePipeline } from '@core/training/pipeline';
import { parseMethodConfig } from '@core/training/run-config';
import { createTestContext } from '../../helpers/context';
import { createSyntheticReader } from '../../helpers/synthetic-reader';

const context = createTestContext();
const TRAINING_COUNT = 90;
const hashToUnitInterval = (...seeds: number[]) =>
  Math.abs(Math.sin(seeds.reduce((hash, seed) => hash * 37.1 + seed, 1)) * 1e4) % 1;

/** Trains on the first keys. An item's class is its key modulo the number of classes. */
async function fitExplainer(
  reader: DatasetReader,
  methodText: string,
  classCount: number,
  unseenClasses: string[] = [],
) {
  const [features, model, strategy] = methodText.split(' ');
  const keys = range(TRAINING_COUNT);
  const labels = keys.map((key) => unseenClasses.length + (key % classCount));
  const classes = [...unseenClasses, ...['a', 'b', 'c', 'd'].slice(0, classCount)];
  const trainingItems = { reader, keys, labels, classes, groups: null };
  const pipeline = await fitPipeline(
    trainingItems,
    parseMethodConfig({ features, model, strategy }),
    context,
  );
  const subject = { pipeline, reader, keys, labels, missingKeys: new Set<number>() };

  async function explainItem(key: number, label = unseenClasses.length + (key % classCount)) {
    const { kind, values, predicted } = await scorePipeline(
      pipeline,
      reader,
      Int32Array.of(key),
      context,
    );
    const outcome = { key, label, predicted: predicted[0], scores: values };
    const attribution = await computeAttribution(subject, outcome, context);
    const [targetScore, contrastScore] = [attribution.targetClass, attribution.contrastClass].map(
      (name) => values[classes.indexOf(name)],
    );
    return {
      ...attribution,
      values,
      margin:
        kind === 'score' ? targetScore - contrastScore : Math.log(targetScore / contrastScore),
    };
  }
  return { subject, explainItem };
}

function sumContributions({ map, columns, constant }: Attribution) {
  const contributions = map?.values ?? columns.map(({ contribution }) => contribution);
  return contributions.reduce((sum, effect) => sum + effect, constant!);
}

/** Returns whether the maximum is in the bottom right corner. */
function hasPeakAtMark({ width, height, values }: SaliencyMap) {
  const peakIndex = values.indexOf(Math.max(...values));
  return (peakIndex % width) / width >= 0.75 && Math.floor(peakIndex / width) / height >= 0.75;
}

const lowContrastImages = createSyntheticReader(
  { width: 6, height: 5, channels: 3 },
  (key, x, y, channel) =>
    50 * Math.floor(4 * hashToUnitInterval(key, x, y, channel)) + (x === key % 3 ? 50 : 0),
);

const rows = [...range(120)];
const table: TableReader = {
  kind: 'table',
  fingerprint: 'table',
  columns: [
    {
      name: 'time',
      kind: 'number',
      numbers: Float64Array.from(rows, (key) => 1e7 + Math.floor(50 * hashToUnitInterval(key))),
    },
    {
      name: 'size',
      kind: 'number',
      numbers: Float64Array.from(rows, (key) => (key % 2) + hashToUnitInterval(key, 1)),
    },
    { name: 'town', kind: 'category', column: encodeCategorical(rows.map((key) => `t${key % 7}`)) },
    {
      name: 'note',
      kind: 'text',
      column: encodeCategorical(rows.map((key) => `w${key % 5} x${key % 3}`)),
    },
  ],
};

describe('contributions and the intercept sum to the model’s margin', () => {
  test.each([
    ['pixels logistic', 3],
    ['pixels logistic', 2],
    ['gray+project:dims=20+standardize+pca:dims=8 logistic', 3],
    ['pixels+standardize sgd', 2],
    ['pixels perceptron', 3],
    ['pixels+pca:dims=10 gda', 3],
    ['pixels sgd ovr', 3],
    ['pixels logistic code', 4],
    ['pixels+pca:dims=10 gda tree', 2],
    ['pixels bayes', 3],
    ['pixels bayes:kind=bernoulli', 3],
    ['pixels+binarize bayes:kind=bernoulli', 2],
    ['pixels bayes:kind=categorical', 3],
  ])('%s, %i classes', async (methodText, classCount) => {
    const { explainItem } = await fitExplainer(lowContrastImages, methodText, classCount);
    for (const key of [100, 101, 102, 103]) {
      const attribution = await explainItem(key);
      expect(attribution.method).toBe(methodText.includes('bayes') ? 'bayes' : 'linear');
      expect(sumContributions(attribution)).toBeCloseTo(attribution.margin, 3);
    }
  });

  test.each(['auto logistic', 'auto bayes:floor=0.1'])('%s on a table', async (methodText) => {
    const attribution = await (await fitExplainer(table, methodText, 2)).explainItem(101);
    expect(sumContributions(attribution)).toBeCloseTo(attribution.margin, 3);
    expect(attribution.columns.map(({ name, featureValue }) => `${name} ${featureValue}`)).toEqual(
      expect.arrayContaining(['town t3', 'note “w1”', 'note “x2”', 'note words it lacks']),
    );
  });
});

test('the contrast class is the label, or the runner-up if the label is predicted or unseen in training', async () => {
  const { explainItem } = await fitExplainer(lowContrastImages, 'pixels logistic', 3, ['unseen']);
  const { values } = await explainItem(100);
  const [firstClassIndex, secondClassIndex, thirdClassIndex] = [1, 2, 3].sort(
    (a, b) => values[b] - values[a],
  );
  for (const [label, contrastClass] of [
    [thirdClassIndex, thirdClassIndex],
    [firstClassIndex, secondClassIndex],
    [0, secondClassIndex],
  ]) {
    const attribution = await explainItem(100, label);
    expect([attribution.targetClass, attribution.contrastClass]).toEqual([
      ' abc'[firstClassIndex],
      ' abc'[contrastClass],
    ]);
    expect(sumContributions(attribution)).toBeCloseTo(attribution.margin, 3);
  }
});

describe('a corner mark that leaks the class', () => {
  const markedImages = createSyntheticReader({ width: 24, height: 32, channels: 1 }, (key, x, y) =>
    key % 2 === 1 && x >= 20 && y >= 27 ? 255 : 90 * hashToUnitInterval(key, x, y),
  );

  test.each([
    ['pixels logistic', 'linear'],
    ['gray+project:dims=300+standardize logistic', 'linear'],
    ['auto auto', 'occlusion'],
    ['gradients logistic', 'occlusion'],
    ['pixels forest', 'occlusion'],
    ['gradients bayes', 'occlusion'],
    ['pixels+pca:dims=10 gda:covariance=class', 'occlusion'],
    ['pixels+kernel:dims=512 logistic', 'occlusion'],
  ])('is the peak of the attribution map of %s', async (methodText, method) => {
    const { explainItem } = await fitExplainer(markedImages, methodText, 2);
    for (const key of [101, 103, 105]) {
      const attribution = await explainItem(key);
      expect(attribution).toMatchObject({ method, targetClass: 'b', contrastClass: 'a' });
      expect(hasPeakAtMark(attribution.map!)).toBe(true);
    }
  });

  test('appears in the weight map and the class mean', async () => {
    const { subject } = await fitExplainer(markedImages, 'pixels+pca:dims=10 logistic', 2);
    const { weights, means } = await summarizeModel(subject, context);
    expect(weights.map(({ name, map }) => [name, hasPeakAtMark(map!)])).toEqual([['b vs a', true]]);
    expect(means.map(({ values }) => values.at(-1)! > 250)).toEqual([false, true]);
  });
});

test('occlusion ranks the only informative column first', async () => {
  const { method, columns } = await (await fitExplainer(table, 'auto forest', 2)).explainItem(101);
  expect([method, columns[0].name, columns[0].contribution > 0]).toEqual([
    'occlusion',
    'size',
    true,
  ]);
});

test('a strategy’s summary contains its tree and a weight map for each binary model', async () => {
  const { subject } = await fitExplainer(
    lowContrastImages,
    'pixels logistic tree:(a,ovo(b,c,d))',
    4,
  );
  const { tree, weights } = await summarizeModel(subject, context);
  expect(tree!.branches.map(({ name }) => name)).toEqual(['a', 'One-vs-one, by votes']);
  expect(weights.map(({ name }) => name)).toEqual(['b, c, d vs a', 'c vs b', 'd vs b', 'd vs c']);
});

describe('nearest items', () => {
  const numbers = Float64Array.from([...range(TRAINING_COUNT), 10.75]);
  const oneColumnTable: TableReader = {
    ...table,
    fingerprint: 'line',
    columns: [{ name: 'x', kind: 'number', numbers }],
  };

  test('are kNN’s voting neighbors, with the tie-break distances', async () => {
    const { subject } = await fitExplainer(oneColumnTable, 'columns knn:k=2', 2, ['unseen']);
    expect(await findNearestItems(subject, TRAINING_COUNT, context)).toEqual({
      items: [
        { key: 11, label: 'b', distance: 0.25, voteFraction: 0.5 },
        { key: 10, label: 'a', distance: 0.75, voteFraction: 0.5 },
      ],
      tiedClasses: [
        { label: 'b', totalDistance: 0.25 },
        { label: 'a', totalDistance: 0.75 },
      ],
    });
  });

  test('exclude missingKeys items', async () => {
    const { subject } = await fitExplainer(oneColumnTable, 'columns logistic', 2);
    const { items } = await findNearestItems(
      { ...subject, missingKeys: new Set([10]) },
      TRAINING_COUNT,
      context,
    );
    expect(items.map(({ key }) => key)).toEqual([11, 12, 9, 13, 8]);
  });
});
