import { readFileSync } from 'node:fs';
import { inverse, determinant, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { InputError } from '@core/util/errors';
import { Random } from '@core/math/random';
import { softmaxRows } from '@core/math/stats/softmax';
import type { GdaModel } from '@core/models/gda/gda';
import fixture from '../../../fixtures/models.json';
import { requireReferenceData } from '../../../helpers/files';
import { createFilledMatrix } from '../../../helpers/matrices';
import {
  computeAccuracy,
  createFloatMatrix,
  computeMaxAbsError,
  trainModel,
  createTrainingSet,
} from '../../../helpers/models';

test.for([
  ['gda', 147],
  ['gda:covariance=class', 146],
  ['bayes', 143],
] as const)(
  '%s classifies %d Iris rows correctly under leave-one-out',
  async ([spec, expected], context) => {
    const text = readFileSync(requireReferenceData(context, 'tables/iris.data'), 'utf8');
    const rows = text
      .trim()
      .split('\n')
      .map((line) => line.split(',', 4).map(Number));
    const labels = rows.map((_, row) => Math.floor(row / 50));
    let correctCount = 0;
    for (const [row, label] of labels.entries()) {
      const trainingSet = createTrainingSet(
        createFloatMatrix(rows.toSpliced(row, 1)),
        labels.toSpliced(row, 1),
      );
      const { predicted } = await (
        await trainModel(spec, trainingSet)
      ).score(createFloatMatrix([rows[row]]));
      correctCount += Number(predicted[0] === label);
    }
    expect(correctCount).toBe(expected);
  },
);

const { three: threeClassSet, wide: wideSet } = fixture.sets;

test.each(['shared', 'class'])(
  'gda with %s covariance and fewer rows than columns matches its fitted Gaussian densities',
  async (covariance) => {
    const data = createTrainingSet(createFloatMatrix(wideSet.train), wideSet.labels);
    const fitResult = await trainModel(`gda:covariance=${covariance},shrinkage=0.7`, data);
    const { priors, means, covariances } = fitResult.model as GdaModel;
    const logits = wideSet.test.flatMap((row) =>
      Array.from(priors, (prior, label) => {
        const covarianceMatrix = Matrix.from1DArray(
          30,
          30,
          (covariances[label] ?? covariances[0]).matrix!,
        );
        const deviation = Matrix.rowVector(
          row.map((value, index) => value - means[30 * label + index]),
        );
        const squaredDistance = deviation
          .mmul(inverse(covarianceMatrix))
          .mmul(deviation.transpose())
          .get(0, 0);
        return Math.log(prior) - (squaredDistance + Math.log(determinant(covarianceMatrix))) / 2;
      }),
    );
    const { values } = await fitResult.score(createFloatMatrix(wideSet.test));
    expect(computeMaxAbsError(values, softmaxRows(Float64Array.from(logits), 3))).toBeLessThan(
      1e-5,
    );
  },
);

test.each(['gda', 'gda:covariance=class'])(
  '%s is invariant to column scale and offset',
  async (spec) => {
    const rescaleRows = (rows: number[][]) =>
      rows.map((row) => row.map((value, column) => (value + 1e5) * 2 ** (10 * column - 20)));
    const [originalScores, rescaledScores] = await Promise.all(
      [(rows: number[][]) => rows, rescaleRows].map(async (transformRows) => {
        const { score } = await trainModel(
          spec,
          createTrainingSet(
            createFloatMatrix(transformRows(threeClassSet.train)),
            threeClassSet.labels,
          ),
        );
        return (await score(createFloatMatrix(transformRows(threeClassSet.test)))).values;
      }),
    );
    expect(computeMaxAbsError(rescaledScores, originalScores)).toBeLessThan(0.02);
  },
);

test('gda estimates the within-class covariance of widely separated classes', async () => {
  const random = new Random(1);
  const labels = Array.from({ length: 30_000 }, (_, row) => row % 2);
  const features = createFilledMatrix(
    30_000,
    4,
    'floats',
    (row) => 1e3 * labels[row] + random.normal(),
  );
  const { model } = await trainModel('gda', createTrainingSet(features, labels));
  const identity = Matrix.eye(4).to1DArray();
  expect(computeMaxAbsError((model as GdaModel).covariances[0].matrix!, identity)).toBeLessThan(
    0.03,
  );
});

test.each(['gda', 'gda:covariance=class', 'bayes'])(
  '%s exceeds 0.999 training accuracy on 21,000 rows',
  async (spec) => {
    const random = new Random(2);
    const labels = Array.from({ length: 21_000 }, (_, row) => row % 3);
    const features = createFilledMatrix(21_000, 100, 'bytes', (row, column) =>
      column === 0 ? 9 : random.nextInt(100) + 30 * Number(column % 3 === labels[row]),
    );
    const { predicted } = await (
      await trainModel(spec, createTrainingSet(features, labels))
    ).score(features);
    expect(computeAccuracy(predicted, labels)).toBeGreaterThan(0.999);
  },
);

test('gda with shrinkage=0 on singular data throws an InputError that suggests a higher value', async () => {
  const trainingPromise = trainModel(
    'gda:shrinkage=0',
    createTrainingSet(createFloatMatrix(wideSet.train), wideSet.labels),
  );
  await expect(trainingPromise).rejects.toThrow(InputError);
  await expect(trainingPromise).rejects.toThrow('Set a higher shrinkage');
});

test('categorical Bayes returns the class priors for an unseen value', async () => {
  const { score } = await trainModel(
    'bayes:kind=categorical',
    createTrainingSet(createFloatMatrix([[1], [1], [1], [3]]), [0, 0, 0, 1]),
  );
  expect(
    computeMaxAbsError((await score(createFloatMatrix([[2]]))).values, [0.75, 0.25]),
  ).toBeLessThan(1e-12);
});

test('categorical Bayes rejects a feature with more than 256 distinct values', async () => {
  const labels = Array.from({ length: 300 }, (_, row) => row % 2);
  const data = createTrainingSet(
    createFloatMatrix(labels.map((label, row) => [label, row])),
    labels,
  );
  await expect(trainModel('bayes:kind=categorical', data)).rejects.toThrow(
    'Feature 2 has more than 256',
  );
});
