import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { DatasetReader } from '@core/data/dataset-reader';
import { createFeatureCache } from '@core/features/cache';
import { projectWeightsToInputSpace } from '@core/features/input-space-weights';
import { applyFeatures, fitFeatures } from '@core/features/features';
import { range } from '@core/math/matrix/indices';
import { toFloat32Array } from '@core/math/matrix/join';
import { getRow, type Matrix } from '@core/math/matrix/matrix';
import { computeColumnMoments } from '@core/math/stats/moments';
import { applyAffine } from '@core/math/linalg/products';
import { NORMAL_BYTE, dequantizeNormalBytes, Random } from '@core/math/random';
import { parseFeatureConfig } from '@core/util/component-config';
import { createTestContext } from '../../../helpers/context';
import { createSyntheticReader } from '../../../helpers/synthetic-reader';

const GRAY_SHAPE = { width: 14, height: 14, channels: 1 } as const;
const RGB_SHAPE = { ...GRAY_SHAPE, channels: 3 } as const;

const getNoisePixel = (key: number, x: number, y: number, channel: number) =>
  x === 0 ? 9 : new Random(key, (y * 100 + x) * 3 + channel).nextInt(256);

async function extractFeatures(steps: string, reader: DatasetReader, count: number, seed = 0) {
  return (
    await fitFeatures(parseFeatureConfig(steps), reader, range(count), createTestContext(seed))
  ).matrix;
}

function computeSquaredDistance(matrix: Matrix, firstRow: number, secondRow: number) {
  const values = toFloat32Array(matrix);
  let sum = 0;
  for (let index = 0; index < matrix.columnCount; index++) {
    sum +=
      (values[firstRow * matrix.columnCount + index] -
        values[secondRow * matrix.columnCount + index]) **
      2;
  }
  return sum;
}

function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, digits = 4) {
  expect(Array.from(actual)).toEqual(
    Array.from(expected, (value) => expect.closeTo(value, digits)),
  );
}

test('pixel steps keep a small uniform image size and resize otherwise', async () => {
  const images = createSyntheticReader(RGB_SHAPE, getNoisePixel);
  expect((await extractFeatures('pixels', images, 1)).columnCount).toBe(14 * 14 * 3);
  expect((await extractFeatures('gray', images, 1)).columnCount).toBe(14 * 14);
  expect((await extractFeatures('gray:size=5', images, 1)).columnCount).toBe(25);
  expect((await extractFeatures('gray', { ...images, hasUniformSize: false }, 1)).columnCount).toBe(
    32 * 32,
  );
});

test('the outputs of extraction steps are concatenated by column', async () => {
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  const [concatenatedMatrix, pixelMatrix, colorMatrix] = await Promise.all(
    ['pixels+colors', 'pixels', 'colors'].map((steps) => extractFeatures(steps, images, 1)),
  );
  expectClose(toFloat32Array(concatenatedMatrix), [
    ...toFloat32Array(pixelMatrix),
    ...toFloat32Array(colorMatrix),
  ]);
});

test('standardize divides by the standard deviation or the variance, and maps a constant to 0', async () => {
  const images = createSyntheticReader({ width: 2, height: 1, channels: 1 }, (key, x) =>
    x ? key * 255 : 9,
  );
  expectClose(toFloat32Array(await extractFeatures('standardize', images, 2)), [0, -1, 0, 1]);
  expectClose(
    toFloat32Array(await extractFeatures('standardize:by=variance', images, 2)),
    [0, -2, 0, 2],
  );
});

test('binarize maps values above the threshold to 1', async () => {
  const images = createSyntheticReader(
    { width: 4, height: 1, channels: 1 },
    (_, x) => [0, 1, 127, 128][x],
  );
  expectClose(toFloat32Array(await extractFeatures('binarize', images, 1)), [0, 0, 0, 1]);
  expectClose(
    toFloat32Array(await extractFeatures('binarize:threshold=0', images, 1)),
    [0, 1, 1, 1],
  );
});

test('normal bytes have the moments of a standard normal', () => {
  const values = dequantizeNormalBytes(new Random(3).normalBytes(200_001), NORMAL_BYTE.step);
  const computeMoment = (power: number) =>
    values.reduce((sum, x) => sum + x ** power, 0) / values.length;
  expectClose([computeMoment(1), computeMoment(2), computeMoment(4) / 3], [0, 1, 1], 1);
});

test('project preserves distances and is deterministic for a seed', async () => {
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  const projectedMatrix = await extractFeatures('project:dims=2000', images, 2);
  const ratio =
    computeSquaredDistance(projectedMatrix, 0, 1) /
    computeSquaredDistance(await extractFeatures('pixels', images, 2), 0, 1);
  expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
  expect(await extractFeatures('project:dims=2000', images, 2)).toEqual(projectedMatrix);
  expect(await extractFeatures('project:dims=2000', images, 2, 1)).not.toEqual(projectedMatrix);
});

test('inner products of kernel features approximate the Gaussian kernel', async () => {
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  const pixels = await extractFeatures('pixels', images, 20);
  const { variances } = await computeColumnMoments(pixels, createTestContext().backend);
  const meanSquaredDistance = 2 * variances.reduce((sum, variance) => sum + variance);
  const kernelFeatures = await extractFeatures('kernel:dims=8000,gamma=0.5', images, 20);
  const kernelValue = Math.exp((-0.5 * computeSquaredDistance(pixels, 0, 1)) / meanSquaredDistance);
  expect(1 - computeSquaredDistance(kernelFeatures, 0, 1) / 2).toBeCloseTo(kernelValue, 1);
});

test('colors returns the square root of the normalized color histogram', async () => {
  const images = createSyntheticReader(RGB_SHAPE, (_, x, _y, channel) =>
    x < 7 ? [255, 0, 32][channel] : 31,
  );
  const expected = new Float32Array(512);
  expected[0] = expected[7 * 64 + 1] = Math.SQRT1_2;
  expectClose(toFloat32Array(await extractFeatures('colors', images, 1)), expected);
});

test('gradients splits the direction of a ramp between the two nearest orientation bins', async () => {
  const slope = fc.integer({ min: -4, max: 4 });
  await fc.assert(
    fc.asyncProperty(slope, slope, async (slopeX, slopeY) => {
      fc.pre(slopeX !== 0 || slopeY !== 0);
      const shape = { width: 28, height: 28, channels: 1 } as const;
      const images = createSyntheticReader(
        shape,
        (_, x, y) => 128 + slopeX * (x - 14) + slopeY * (y - 14),
      );
      const features = toFloat32Array(await extractFeatures('gradients', images, 1));
      const centerCell = Array.from(features.subarray(24 * 12, 25 * 12), (root) => root ** 2);
      const projectOnto = (axis: (angle: number) => number) =>
        centerCell.reduce((sum, weight, index) => sum + weight * axis((index * Math.PI) / 6), 0);
      const length =
        Math.hypot(projectOnto(Math.cos), projectOnto(Math.sin)) / Math.hypot(slopeX, slopeY);
      expectClose(
        [projectOnto(Math.cos) / length, projectOnto(Math.sin) / length],
        [slopeX, slopeY],
      );
      expect(centerCell.filter((weight) => weight > 1e-12).length).toBeLessThanOrEqual(2);
      expect(Math.hypot(...features)).toBeCloseTo(1, 5);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('gradients returns zeros for a black image and for a 1×1 image', async () => {
  const singlePixelReader = createSyntheticReader({ width: 1, height: 1, channels: 1 }, () => 200);
  for (const images of [createSyntheticReader(GRAY_SHAPE, () => 0), singlePixelReader]) {
    expect(toFloat32Array(await extractFeatures('gradients', images, 1))).toEqual(
      new Float32Array(588),
    );
  }
});

const CHAINS = [
  'auto',
  'pixels+pca:dims=5,sample=8',
  'gradients+colors+kernel:dims=20+standardize',
];

test.for(CHAINS)('%s is fitted on the training items only', async (steps) => {
  const images = createSyntheticReader(RGB_SHAPE, getNoisePixel);
  const { features, matrix } = await fitFeatures(
    parseFeatureConfig(steps),
    images,
    range(12),
    createTestContext(),
  );
  expect(Math.max(...images.reads.flat())).toBe(11);
  const transformedMatrix = await applyFeatures(
    features,
    images,
    Int32Array.of(30, 5),
    createTestContext(),
  );
  expectClose(getRow(transformedMatrix, 1), getRow(matrix, 5), 3);
});

test('the feature cache reuses descriptors between folds but not fitted steps', async () => {
  const context = createTestContext();
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  const steps = 'gradients+standardize';
  const fit = (...keys: number[]) =>
    fitFeatures(parseFeatureConfig(steps), images, Int32Array.from(keys), context);
  const firstFit = await fit(0, 1, 2);
  expect((await fit(0, 1, 2)).matrix).toBe(firstFit.matrix);
  const secondFit = await fit(3, 2, 1);
  expect(images.reads).toEqual([[0, 1, 2], [3]]);
  expect(secondFit).toEqual(
    await fitFeatures(
      parseFeatureConfig(steps),
      images,
      Int32Array.of(3, 2, 1),
      createTestContext(),
    ),
  );

  const otherReader = createSyntheticReader(GRAY_SHAPE, () => 7);
  await applyFeatures(firstFit.features, otherReader, range(3), context);
  expect(otherReader.reads).toEqual([[0, 1, 2]]);
});

test('a full feature cache stays within its byte limit and returns the same features', async () => {
  const context = { ...createTestContext(), cache: createFeatureCache(30_000) };
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  for (const count of [2, 4, 30, 5]) {
    const { matrix } = await fitFeatures(
      parseFeatureConfig('gradients'),
      images,
      range(count),
      context,
    );
    expect(toFloat32Array(matrix)).toEqual(
      toFloat32Array(await extractFeatures('gradients', images, count)),
    );
    expect(context.cache.calculatedSize).toBeLessThanOrEqual(30_000);
  }
});

test('weights mapped back to pixels reproduce the outputs, and are null after a nonlinear step', async () => {
  const context = createTestContext();
  const images = createSyntheticReader(GRAY_SHAPE, getNoisePixel);
  const model = {
    weights: Float32Array.of(1, -2, 0.5, 3, -1, 0),
    intercepts: Float32Array.of(4, -4),
    center: Float32Array.of(0.1, 0.2, 0.3),
  };
  const fit = (steps: string) => fitFeatures(parseFeatureConfig(steps), images, range(10), context);
  const { features, matrix } = await fit('gray+project:dims=20+standardize+pca:dims=3');
  const pixelModel = (await projectWeightsToInputSpace(features, model, context.backend))!;
  expectClose(
    toFloat32Array(await applyAffine((await fit('gray')).matrix, pixelModel, context.backend)),
    toFloat32Array(await applyAffine(matrix, model, context.backend)),
    3,
  );
  expect(
    await projectWeightsToInputSpace((await fit('kernel:dims=3')).features, model, context.backend),
  ).toBeNull();
});
