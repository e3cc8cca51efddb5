import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '@core/util/errors';
import { createMatrixView, sliceRows } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import type { Classifier, TrainingSet } from '@core/models/classifier';
import { logistic } from '@core/models/linear/logistic';
import { withStrategy } from '@core/models/multiclass/strategies';
import {
  formatClassTree,
  parseClassTree,
  type ClassTreeSpec,
} from '@core/models/multiclass/class-tree-spec';
import { escapeSeparators } from '@core/util/escapes';
import { formatNote } from '@core/util/notes';
import { parseComponentConfig } from '@core/util/component-config';
import { createTestContext } from '../../../helpers/context';

const context = createTestContext();
const unbatchedLogistic: Classifier = { ...logistic, fitEach: undefined, scoreEach: undefined };

/** Creates 40 Gaussian points around each center. */
function createClusters(centers: Record<string, number[]>, standardDeviation = 0.15): TrainingSet {
  const random = new Random(1);
  const points = Object.values(centers);
  const labels = Int32Array.from({ length: 40 * points.length }, (_, row) => row % points.length);
  const values = [...labels].flatMap((label) =>
    points[label].map((x) => x + standardDeviation * random.normal()),
  );
  const features = createMatrixView(Float32Array.from(values), points[0].length);
  return { features, labels, classes: Object.keys(centers), groups: null };
}

const collinearSet = createClusters({ a: [-2], b: [0], c: [2] });
const twoPairSet = createClusters({ a: [-4, 1], b: [4, 1], c: [-4, -1], d: [4, -1] });
const corners = { a: [-1, -1], b: [-1, 1], c: [1, -1] };

async function fitStrategy(text: string, data: TrainingSet, baseClassifier: Classifier = logistic) {
  const classifier = withStrategy(parseComponentConfig(text), baseClassifier);
  const model = await classifier.fit(data, baseClassifier.options.parse({}), context);
  const toRowMatrix = (point: number[]) => createMatrixView(Float32Array.from(point), point.length);
  return {
    scores: await classifier.score(model, data.features, context),
    notes: classifier.summarize!(model).notes,
    scorePoint: (point: number[]) => classifier.score(model, toRowMatrix(point), context),
    tracePoint: (point: number[], label?: string) =>
      classifier.getDecisionPath(model, toRowMatrix(point), context, label),
    traceRow: (row: number) =>
      classifier.getDecisionPath(model, sliceRows(data.features, row, row + 1), context),
  };
}

describe('three collinear classes', () => {
  test('ovr cannot separate the middle class from the rest', async () => {
    const { steps } = await (await fitStrategy('ovr', collinearSet)).tracePoint([0]);
    expect(steps[0].predictions[1]).toMatchObject({ positiveName: 'b', predictedName: 'the rest' });
    expect(steps[0].predictions[1].value).toBeCloseTo(1 / 3, 2);
  });

  test.each(['ovo', 'ovo:by=sum', 'tree', 'tree:(a,(b,c))'])('%s separates them', async (text) => {
    const { scores, tracePoint } = await fitStrategy(text, collinearSet);
    expect(scores.predicted).toEqual(collinearSet.labels);
    const binaryPredictions = (await tracePoint([0])).steps.flatMap((step) => step.predictions);
    const winningPredictions = binaryPredictions.filter(({ predictedName }) =>
      predictedName.includes('b'),
    );
    expect(winningPredictions.map(({ value }) => value > 0.9)).toEqual([true, true]);
  });
});

const overlappingSet = createClusters({ ...corners, d: [1, 1], e: [0, 0] }, 1);

test.each([
  ['ovr', 'probability'],
  ['ovo', 'score'],
  ['ovo:by=sum', 'score'],
  ['code', 'probability'],
  ['tree', 'probability'],
  ['tree:code(e,tree(a,b,c),d)', 'probability'],
  ['tree:ovr(a,e,ovo(b,c,d))', 'score'],
])(
  '%s assigns the highest %s to the last class of its decision path, batched or not',
  async (text, kind) => {
    const { scores, traceRow } = await fitStrategy(text, overlappingSet);
    const unbatchedScores = (await fitStrategy(text, overlappingSet, unbatchedLogistic)).scores;
    expect(scores.kind).toBe(kind);
    scores.values.forEach((value, index) =>
      expect(value).toBeCloseTo(unbatchedScores.values[index], 2),
    );
    for (const [row, predicted] of scores.predicted.entries()) {
      const values = scores.values.subarray(5 * row, 5 * row + 5);
      expect(values.indexOf(Math.max(...values))).toBe(predicted);
      if (kind === 'probability') expect(values.reduce((a, b) => a + b)).toBeCloseTo(1, 9);
      expect((await traceRow(row)).steps.at(-1)!.selectedBranchName).toBe(
        overlappingSet.classes[predicted],
      );
    }
  },
);

test('the one-vs-rest decision path reports the probabilities before normalization', async () => {
  const { scorePoint, tracePoint } = await fitStrategy('ovr', createClusters(corners));
  const rawProbabilities = (await tracePoint([2, 2])).steps[0].predictions.map(
    ({ value }) => value,
  );
  const sum = rawProbabilities.reduce((a, b) => a + b);
  expect(sum).toBeGreaterThan(1.5);
  (await scorePoint([2, 2])).values.forEach((value, index) =>
    expect(value).toBeCloseTo(rawProbabilities[index] / sum, 9),
  );
});

test('the one-vs-one decision path reports the votes', async () => {
  const { steps } = await (await fitStrategy('ovo', collinearSet)).tracePoint([2]);
  expect(steps[0].predictions.map(({ predictedName }) => predictedName)).toEqual(['b', 'c', 'c']);
  expect(steps[0].note).toBe('Votes: 2 for "c", 1 for "b", 0 for "a".');
});

test('2-means groups nearby classes, and the decision path marks the node that erred', async () => {
  const { notes, tracePoint } = await fitStrategy('tree', twoPairSet);
  expect(notes?.map(formatNote)).toEqual([
    '2-means on the class means found the tree ((a,c),(b,d)).',
  ]);
  const formatPath = async (label: string) =>
    (await tracePoint([-4, 1], label)).steps
      .map(({ selectedBranchName, isIncorrect }) => [selectedBranchName, isIncorrect])
      .join(' ');
  expect(await formatPath('a')).toBe('a, c,false a,false');
  expect(await formatPath('c')).toBe('a, c,false a,true');
  expect(await formatPath('d')).toBe('a, c,true a,false');
});

test('2-means builds a balanced tree when all class means are equal', async () => {
  const { notes } = await fitStrategy(
    'tree',
    createClusters({ a: [1], b: [1], c: [1], d: [1] }, 0),
  );
  expect(notes!.map(formatNote)[0]).toContain('((a,b),(c,d))');
});

test('an invalid output code maps to the most probable valid code and is counted', async () => {
  const { scores, scorePoint, tracePoint } = await fitStrategy('code', createClusters(corners));
  expect(scores).not.toHaveProperty('unassignedCodeCount');
  expect(await scorePoint([3, 2])).toMatchObject({
    predicted: Int32Array.of(2),
    unassignedCodeCount: 1,
  });
  const { steps } = await tracePoint([3, 2]);
  expect(steps[0].note).toBe('The bits 11 name no class. The most probable valid code is 10.');
});

test('a tree accepts a class with no training items and rejects an omitted class', async () => {
  const { scores, notes } = await fitStrategy('tree:((a,rare),(b,c))', collinearSet);
  expect(scores.predicted).toEqual(collinearSet.labels);
  expect(notes!.map(formatNote)[0]).toContain('"rare"');
  await expect(fitStrategy('tree:(a,(b,C))', collinearSet)).rejects.toThrow(
    /leaves out "c". It names "C"/,
  );
});

test('a tree parses escaped class names, both inline and in the shape option', async () => {
  const data = { ...collinearSet, classes: ['4,7', 'ovr', 'x (y)'] };
  const shape = String.raw`(4\,7, (ovr, x \(y\)))`;
  for (const text of [
    `tree:${shape}`,
    `tree:shape=${shape}`,
    `tree:shape=${escapeSeparators(shape)}`,
  ]) {
    expect((await fitStrategy(text, data)).scores.predicted).toEqual(data.labels);
  }
});

test.each([
  ['forest', /no strategy "forest"/],
  ['ovr:by=sum', /no option "by"/],
  ['ovo:by=luck', /cannot take by=luck/],
  ['tree:((a,b),c', /brackets do not match/],
  ['tree:(a,b))', /brackets do not match/],
  ['tree:(a,,b)', /name is missing/],
  ['tree:((a,b)c)', /comma is missing before "c"/],
  ['tree:(a,(b,a))', /names "a" twice/],
  ['tree:best(a,b)', /"best" is none of the strategies/],
  [`tree:${'('.repeat(300)}`, /levels deep/],
])('withStrategy rejects invalid strategy %# before any data is read', (text, message) => {
  expect(() => withStrategy(parseComponentConfig(text), logistic)).toThrow(InputError);
  expect(() => withStrategy(parseComponentConfig(text), logistic)).toThrow(message);
});

test('tree formatting and parsing round-trip arbitrary class names', async () => {
  const name = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
  await fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 4 }), ([firstName, ...otherNames]) => {
      const shape: ClassTreeSpec = {
        method: 'ovr',
        branches: [firstName, { method: 'ovo', branches: otherNames }],
      };
      expect(parseClassTree(formatClassTree(shape))).toEqual(shape);
    }),
    { seed: 1 },
  );
});
