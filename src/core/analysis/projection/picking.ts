import { filterIndices } from '../../math/matrix/indices';
import type { Point, Points } from './points';

const BAND_COUNT = 128;

/** Returns the `rows` whose points lie inside `polygon`, by the nonzero winding rule. */
export function findRowsInPolygon(
  { x, y }: Points,
  rows: Int32Array,
  polygon: Point[],
): Int32Array {
  // A lasso has hundreds of edges, but few of them cross any one horizontal band.
  const getBandIndex = (yCoordinate: number): number =>
    Math.max(0, Math.min(BAND_COUNT - 1, Math.floor(yCoordinate * BAND_COUNT)));
  const bands = Array.from({ length: BAND_COUNT }, (): { from: Point; to: Point }[] => []);
  polygon.forEach((from, vertexIndex) => {
    const to = polygon[(vertexIndex + 1) % polygon.length];
    const lastBandIndex = getBandIndex(Math.max(from.y, to.y));
    for (
      let bandIndex = getBandIndex(Math.min(from.y, to.y));
      bandIndex <= lastBandIndex;
      bandIndex++
    ) {
      bands[bandIndex].push({ from, to });
    }
  });
  return filterIndices(rows, (row) => {
    let windingNumber = 0;
    for (const { from, to } of bands[getBandIndex(y[row])]) {
      if (from.y <= y[row] === to.y <= y[row]) continue;
      const crossingX = from.x + ((y[row] - from.y) / (to.y - from.y)) * (to.x - from.x);
      if (crossingX > x[row]) windingNumber += to.y > from.y ? 1 : -1;
    }
    return windingNumber !== 0;
  });
}

/** Returns up to `maxCount` of `rows` inside an axis-aligned ellipse, nearest to `center` first. */
export function findRowsInEllipse(
  { x, y }: Points,
  rows: Int32Array,
  { center, radii, maxCount }: { center: Point; radii: Point; maxCount: number },
): number[] {
  const nearestEntries: { row: number; squaredDistance: number }[] = [];
  let maxSquaredDistance = 1;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const squaredDistance =
      ((x[row] - center.x) / radii.x) ** 2 + ((y[row] - center.y) / radii.y) ** 2;
    if (squaredDistance >= maxSquaredDistance) continue;
    nearestEntries.splice(
      nearestEntries.findLastIndex((entry) => entry.squaredDistance <= squaredDistance) + 1,
      0,
      {
        row,
        squaredDistance,
      },
    );
    nearestEntries.splice(maxCount);
    if (nearestEntries.length === maxCount)
      maxSquaredDistance = nearestEntries[maxCount - 1].squaredDistance;
  }
  return nearestEntries.map(({ row }) => row);
}
