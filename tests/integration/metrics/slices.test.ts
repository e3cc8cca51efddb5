import { expect, test } from 'vitest';
import { createDimensions } from '@core/analysis/slices/dimensions';
import { findSlices } from '@core/analysis/slices/discovery';
import { measureImages } from '@core/analysis/slices/image-statistics';
import { range } from '@core/math/matrix/indices';
import { createMatrixView } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import { createItemTable, createScoredItems } from '../../helpers/items';

const VIEW_COUNT = 26;

type GetErrorRate = (person: number, view: number) => number;

/** Simulates the AR set: fields vary between or within persons, and brightness does both. */
function createSliceSimulator(personCount: number, isGrouped = true) {
  const rows = [...range(personCount * VIEW_COUNT)];
  const personIndices = rows.map((row) => Math.floor(row / VIEW_COUNT));
  const labels = personIndices.map((person) => person % 2);
  const fields = {
    person: personIndices.map((person) => `p${person}`),
    number: personIndices.map((person) => String(person >> 1)),
    site: personIndices.map((person) => (person % 7 === 0 ? 'small' : 'large')),
    view: rows.map((row) => String(row % VIEW_COUNT)),
    condition: rows.map((row) => `c${row % 13}`),
  };
  const items = createItemTable(labels.map(String), fields);
  const scoredPredictions = {
    ...createScoredItems(
      labels,
      labels.map(() => [1, 0]),
      isGrouped ? personIndices : undefined,
    ),
    groupField: isGrouped ? 'person' : null,
  };
  const brightnessRandom = new Random(1);
  const personBrightness = Array.from(range(personCount), () => brightnessRandom.normal());
  const numbers = Float64Array.from(
    personIndices,
    (person) => personBrightness[person] + brightnessRandom.normal() / 2,
  );
  const dimensions = createDimensions(items, scoredPredictions, [{ name: 'brightness', numbers }]);
  return (random: Random, getErrorRate: GetErrorRate) => {
    const predicted = scoredPredictions.labels.map((label, row) =>
      random.uniform() < getErrorRate(personIndices[row], row % VIEW_COUNT) ? 1 - label : label,
    );
    return findSlices({ ...scoredPredictions, predicted }, dimensions);
  };
}

function countMatchingSeeds(predicate: (random: Random) => boolean) {
  return range(100).filter((seed) => predicate(new Random(seed))).length;
}

test.each([true, false])(
  'findSlices reports random errors for at most 10 of 100 seeds (groups: %s)',
  (isGrouped) => {
    const simulateSlices = createSliceSimulator(50, isGrouped);
    const falsePositiveCount = countMatchingSeeds((random) => {
      const { findings, worstGroups } = simulateSlices(random, () => 0.15);
      return findings.length + worstGroups.length > 0;
    });
    expect(falsePositiveCount).toBeLessThanOrEqual(10);
  },
);

const PERSON_RATES: Record<string, (random: Random) => number> = {
  'a few always misclassified': (random) => (random.uniform() < 0.15 ? 1 : 0),
  'a few often misclassified': (random) => (random.uniform() < 0.2 ? 0.6 : 0.03),
  'continuous error rates': (random) => random.uniform() ** 2,
};

test.each(
  [8, 20, 50].flatMap((personCount) =>
    Object.keys(PERSON_RATES).map((kind) => ({ count: personCount, kind })),
  ),
)(
  'findSlices attributes per-person errors to another field for at most 10 of 100 seeds ($count persons, $kind)',
  ({ count: personCount, kind }) => {
    const simulateSlices = createSliceSimulator(personCount);
    const falsePositiveCount = countMatchingSeeds((random) => {
      const rates = Array.from(range(personCount), () => PERSON_RATES[kind](random));
      return simulateSlices(random, (person) => rates[person]).findings.length > 0;
    });
    expect(falsePositiveCount).toBeLessThanOrEqual(10);
  },
);

test('findSlices ranks a multi-value slice first and reports the worst group separately', () => {
  const { findings, worstGroups } = createSliceSimulator(50)(new Random(0), (person, view) => {
    if (person === 3) return 1;
    return [7, 8, 9].includes(view % 13) ? 0.45 : 0.08;
  });
  expect(findings[0]).toMatchObject({ dimension: 'condition', name: 'c7, c8, c9', itemCount: 300 });
  expect(findings[0].interval![0]).toBeLessThan(0.45);
  expect(findings[0].interval![1]).toBeGreaterThan(0.45);
  expect(worstGroups.map(({ name }) => name)).toEqual(['p3']);
});

test('findSlices bins numeric fields, merges adjacent bins and ignores unique ids', () => {
  const rows = [...range(1000)];
  const labels = rows.map((row) => row % 2);
  const items = createItemTable(labels.map(String), {
    age: rows.map((row) => (row < 990 ? String(row % 99) : null)),
    serial: rows.map((row) => `s${row}`),
    parity: labels.map((label) => (label ? 'odd' : 'even')),
  });
  const predictedLabels = rows.map((row) => (row % 99 > 79 ? 1 - labels[row] : labels[row]));
  const scoredPredictions = createScoredItems(
    labels,
    predictedLabels.map((prediction) => [1 - prediction, prediction]),
  );
  const { findings, dimensions } = findSlices(
    scoredPredictions,
    createDimensions(items, scoredPredictions, []),
  );
  expect(dimensions.map(({ name }) => name)).toEqual(['label', 'age']);
  expect(dimensions[1].slices.map(({ name, itemCount }) => `${name}: ${itemCount}`)).toEqual([
    'up to 4: 50',
    '4 to 19: 150',
    '19 to 39: 200',
    '39 to 59: 200',
    '59 to 79: 200',
    '79 to 94: 150',
    'over 94: 40',
    'empty: 10',
  ]);
  expect(findings).toMatchObject([{ name: 'over 79', itemCount: 190, errorRate: 1 }]);
});

test('measureImages lowers brightness and contrast for a dimmed image, and sharpness only for a blurred one', async () => {
  const sideLength = 16;
  const createImage = (getIntensity: (x: number) => number) =>
    Array.from(range(sideLength * sideLength), (index) => getIntensity(index % sideLength));
  const pixels = Uint8Array.from([
    ...createImage((x) => (x < 8 ? 0 : 204)),
    ...createImage((x) => (x < 8 ? 0 : 102)),
    ...createImage((x) => Math.min(204, Math.max(0, (x - 5) * 51))),
    ...createImage(() => 255),
  ]);
  const [brightness, contrast, sharpness] = await measureImages(
    {
      kind: 'images',
      fingerprint: '',
      medianShape: { width: sideLength, height: sideLength, channels: 1 },
      hasUniformSize: true,
      read: async () => createMatrixView(pixels, sideLength * sideLength),
    },
    range(4),
    { reportProgress() {} },
  );
  expect([...brightness.numbers]).toEqual([40, 20, 42.5, 100]);
  expect([...contrast.numbers]).toEqual([40, 20, expect.any(Number), 0]);
  const [edgeSharpness, dimmedSharpness, blurredSharpness, blankSharpness] = sharpness.numbers;
  expect(dimmedSharpness).toBeCloseTo(edgeSharpness);
  expect(blurredSharpness).toBeLessThan(edgeSharpness / 3);
  expect(blankSharpness).toBe(0);
});
