import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TableReader } from '@core/data/dataset-reader';
import { computeProjection, projectionRequestSchema } from '@core/analysis/projection/projection';
import { findRowsInEllipse, findRowsInPolygon } from '@core/analysis/projection/picking';
import { decodePoints, encodePoints } from '@core/analysis/projection/points';
import { computeDecisionRegions } from '@core/analysis/projection/decision-regions';
import { range } from '@core/math/matrix/indices';
import { Random } from '@core/math/random';
import { parseComponentConfig } from '@core/util/component-config';
import { createTestContext } from '../../../../helpers/context';

function projectColumns(columns: number[][], request: object) {
  const reader: TableReader = {
    kind: 'table',
    fingerprint: 'table',
    columns: columns.map((numbers, index) => ({
      name: `c${index}`,
      kind: 'number',
      numbers: Float64Array.from(numbers),
    })),
  };
  return computeProjection(
    projectionRequestSchema.parse(request),
    reader,
    range(columns[0].length),
    createTestContext(),
  );
}

/** Creates eight clusters, each offset on its own column, which no 2D linear projection separates. */
function createClusters(rowCount: number) {
  const random = new Random(1);
  return Array.from({ length: 8 }, (_, column) =>
    Array.from({ length: rowCount }, (_, row) => random.normal() + (row % 8 === column ? 12 : 0)),
  );
}

test('UMAP separates clusters, including the rows that are embedded from their neighbors', async () => {
  const { points } = await projectColumns(createClusters(5200), { method: 'umap' });
  const radii = { x: 1, y: 1 };
  const outlierRows = [...points.keys].filter((row) => {
    const center = { x: points.x[row], y: points.y[row] };
    const neighbors = findRowsInEllipse(points, points.keys, { center, radii, maxCount: 3 });
    return neighbors.length < 3 || neighbors.some((neighborRow) => neighborRow % 8 !== row % 8);
  });
  expect(outlierRows.length).toBeLessThan(10);
}, 120_000);

test('UMAP is deterministic, and its coordinates round-trip through the wire encoding', async () => {
  const { points } = await projectColumns(createClusters(40), { method: 'umap' });
  expect(decodePoints(encodePoints(points))).toEqual(
    (await projectColumns(createClusters(40), { method: 'umap' })).points,
  );
});

test.for(['umap', 'pca'])(
  '%s returns coordinates in (0, 1) for three rows, identical rows or one column',
  async (method) => {
    for (const columns of [[[1, 2, 4]], [Array(30).fill(7), Array(30).fill(0)]]) {
      const { x, y } = (await projectColumns(columns, { method })).points;
      expect([...x, ...y].filter((coordinate) => coordinate > 0 && coordinate < 1)).toHaveLength(
        2 * columns[0].length,
      );
    }
    await expect(projectColumns([[1, 2]], { method })).rejects.toThrow('at least 3 items');
  },
);

test('PCA axis names include the explained variance ratio', async () => {
  const columns = [
    [3, -3, 0, 0],
    [0, 0, 1, -1],
  ];
  const { axisNames, points } = await projectColumns(columns, {
    method: 'pca',
    features: 'columns',
  });
  expect(axisNames).toEqual(['Component 1 (90.0%)', 'Component 2 (10.0%)']);
  expect([...points.x].map((coordinate) => coordinate.toFixed(2))).toEqual([
    '0.95',
    '0.05',
    '0.50',
    '0.50',
  ]);
});

test('a column projection keeps the original units and counts the rows with missing values', async () => {
  const columns = [
    [NaN, 0, 0, 0],
    [1e12, 1e12 + 20, 5, 1e12 + 10],
    [0, 100, NaN, 50],
  ];
  const { points, axes, omittedCount } = await projectColumns(columns, {
    method: 'columns',
    axes: [2, 1],
  });
  expect([[...points.keys], omittedCount]).toEqual([[0, 1, 3], 1]);
  expect(axes.map(({ domain }) => domain)).toEqual([
    [-5, 105],
    [1e12 - 1, 1e12 + 21],
  ]);
  expect(points.y[2]).toBe(0.5);
  await expect(projectColumns([[1, 2, 3]], { method: 'columns' })).rejects.toThrow(
    'two columns of numbers',
  );
});

test('lasso selection returns the points inside a triangle, for either winding and a repeated path', async () => {
  const random = new Random(3);
  const [x, y] = [0, 0].map(() => new Float32Array(300).map(() => random.uniform()));
  const coordinate = fc.integer({ min: -50, max: 150 }).map((percent) => percent / 100);
  const corners = fc.array(fc.record({ x: coordinate, y: coordinate }), {
    minLength: 3,
    maxLength: 3,
  });
  const property = fc.property(corners, (triangle) => {
    const expectedRows = range(300).filter((row) => {
      const sides = triangle.map((from, index) => {
        const to = triangle[(index + 1) % 3];
        return (to.x - from.x) * (y[row] - from.y) - (to.y - from.y) * (x[row] - from.x);
      });
      return sides.every((side) => side > 0) || sides.every((side) => side < 0);
    });
    expect(findRowsInPolygon({ x, y }, range(300), triangle)).toEqual(expectedRows);
    expect(findRowsInPolygon({ x, y }, range(300), [...triangle, ...triangle])).toEqual(
      expectedRows,
    );
  });
  await fc.assert(property, { seed: 1 });
});

/** Creates correlated class 1 at low y and class 2 at high y. Class 0 is empty; a third is unlabeled. */
function createTwoClusters() {
  const random = new Random(4);
  const labels = range(3000).map((row) => [1, 2, -1][row % 3]);
  const x = new Float32Array(3000).map(() => 0.5 + 0.1 * random.normal());
  const y = x.map(
    (xValue, row) => (labels[row] === 1 ? 0.1 + 0.3 * xValue : 0.75) + 0.04 * random.normal(),
  );
  return { x, y, labels, classes: ['none', 'low', 'high'] };
}

test.for(['gda', 'logistic', 'knn'])(
  'the decision regions of %s contain their class means',
  async (model) => {
    const { gridSize, cells, trainingCount, gaussians } = await computeDecisionRegions(
      createTwoClusters(),
      parseComponentConfig(model),
      createTestContext(),
    );
    const getClassAtHeight = (height: number) =>
      cells[Math.floor(height * gridSize) * gridSize + gridSize / 2];
    expect([getClassAtHeight(0.25), getClassAtHeight(0.75), trainingCount]).toEqual([1, 2, 2000]);
    expect(gaussians).toHaveLength(model === 'gda' ? 2 : 0);
  },
);

test('gda contours recover the parameters of the generating Gaussians', async () => {
  const { gaussians } = await computeDecisionRegions(
    createTwoClusters(),
    parseComponentConfig('gda:covariance=class'),
    createTestContext(),
  );
  const closeToPoint = (x: number, y: number) => ({
    x: expect.closeTo(x, 2),
    y: expect.closeTo(y, 2),
  });
  expect(gaussians).toEqual([
    {
      label: 1,
      center: closeToPoint(0.5, 0.25),
      firstAxis: closeToPoint(0.1, 0.03),
      secondAxis: closeToPoint(0, 0.04),
    },
    {
      label: 2,
      center: closeToPoint(0.5, 0.75),
      firstAxis: closeToPoint(0.1, 0),
      secondAxis: closeToPoint(0, 0.04),
    },
  ]);
});
