import type { Task } from '../../math/context';
import { range } from '../../math/matrix/indices';
import { Random } from '../../math/random';

/**
 * Row-major arrays of shape [rowCount, NEIGHBOR_COUNT], nearest first. Empty slots have row −1.
 * Costs are squared distances.
 */
export interface ApproximateNeighbors {
  rows: Int32Array;
  costs: Float32Array;
}

export interface ProjectionForestInput {
  /** Row-major, of shape [rowCount, dimensionCount]. */
  points: Float32Array;
  /** Must be a multiple of 4. */
  dimensionCount: number;
  /** One random seed per tree. */
  seeds: number[];
  /** Rows at this squared distance or more are not listed. */
  maxCost: number;
}

/** Working memory that all nodes reuse. */
interface Buffers {
  projections: Float32Array;
  direction: Float64Array;
  /** A contiguous copy of one leaf's points, and the cost of each one's last neighbor. */
  leafPoints: Float64Array;
  leafBounds: Float64Array;
}

export const NEIGHBOR_COUNT = 5;
const MAX_LEAF_SIZE = 48;

/**
 * Finds approximate nearest neighbors in O(n log n) time with random projection trees (Dasgupta and
 * Freund, 2008). Rows are split along random directions and compared within each leaf. A split
 * rarely separates two very close rows.
 */
export const task: Task<ProjectionForestInput, ApproximateNeighbors> = {
  name: 'close-rows',
  run({ points, dimensionCount, seeds, maxCost }) {
    const rowCount = points.length / dimensionCount;
    const neighbors = createEmptyNeighbors(rowCount, maxCost);
    const buffers = {
      projections: new Float32Array(rowCount),
      direction: new Float64Array(dimensionCount),
      leafPoints: new Float64Array(MAX_LEAF_SIZE * dimensionCount),
      leafBounds: new Float64Array(MAX_LEAF_SIZE),
    };
    for (const seed of seeds) {
      const random = new Random(seed);
      const pendingNodes = [range(rowCount)];
      for (let rows = pendingNodes.pop(); rows; rows = pendingNodes.pop()) {
        if (rows.length <= MAX_LEAF_SIZE)
          compareLeafRows(points, dimensionCount, rows, buffers, neighbors);
        else {
          const splitIndex = splitNode(points, dimensionCount, rows, buffers, random);
          pendingNodes.push(rows.subarray(0, splitIndex), rows.subarray(splitIndex));
        }
      }
    }
    return neighbors;
  },
};

function createEmptyNeighbors(rowCount: number, maxCost: number): ApproximateNeighbors {
  return {
    rows: new Int32Array(rowCount * NEIGHBOR_COUNT).fill(-1),
    costs: new Float32Array(rowCount * NEIGHBOR_COUNT).fill(maxCost),
  };
}

/**
 * Inserts `otherRow` into the neighbor list of `row`, if it is absent and nearer than the last entry.
 */
export function insertNeighbor(
  { rows, costs }: ApproximateNeighbors,
  row: number,
  otherRow: number,
  cost: number,
): void {
  const rowOffset = row * NEIGHBOR_COUNT;
  let index = rowOffset + NEIGHBOR_COUNT - 1;
  if (cost >= costs[index]) return;
  for (let slot = rowOffset; slot <= index; slot++) if (rows[slot] === otherRow) return;
  for (; index > rowOffset && costs[index - 1] > cost; index--) {
    costs[index] = costs[index - 1];
    rows[index] = rows[index - 1];
  }
  costs[index] = cost;
  rows[index] = otherRow;
}

/**
 * Partitions `rows` in place at their mean projection onto the line through two random rows.
 * Returns the size of the lower partition.
 */
function splitNode(
  points: Float32Array,
  dimensionCount: number,
  rows: Int32Array,
  { projections, direction }: Buffers,
  random: Random,
): number {
  const fromOffset = rows[random.nextInt(rows.length)] * dimensionCount;
  const toOffset = rows[random.nextInt(rows.length)] * dimensionCount;
  for (let dim = 0; dim < dimensionCount; dim++) {
    direction[dim] = points[toOffset + dim] - points[fromOffset + dim];
  }
  let total = 0;
  for (let index = 0; index < rows.length; index++) {
    let projection = 0;
    for (
      let dim = 0, offset = rows[index] * dimensionCount;
      dim < dimensionCount;
      dim += 4, offset += 4
    ) {
      projection +=
        direction[dim] * points[offset] +
        direction[dim + 1] * points[offset + 1] +
        (direction[dim + 2] * points[offset + 2] + direction[dim + 3] * points[offset + 3]);
    }
    total += projections[index] = projection;
  }
  const mean = total / rows.length;
  let leftCount = 0;
  for (let index = 0; index < rows.length; index++) {
    if (projections[index] >= mean) continue;
    const row = rows[index];
    rows[index] = rows[leftCount];
    rows[leftCount++] = row;
  }
  return leftCount > 0 && leftCount < rows.length ? leftCount : rows.length >> 1;
}

function compareLeafRows(
  points: Float32Array,
  dimensionCount: number,
  rows: Int32Array,
  { leafPoints, leafBounds }: Buffers,
  neighbors: ApproximateNeighbors,
): void {
  const { costs } = neighbors;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const start = index * dimensionCount;
    const end = start + dimensionCount;
    for (let dim = 0; dim < dimensionCount; dim++) {
      leafPoints[start + dim] = points[row * dimensionCount + dim];
    }
    let rowBound = costs[(row + 1) * NEIGHBOR_COUNT - 1];
    for (let otherIndex = 0; otherIndex < index; otherIndex++) {
      const bound = rowBound > leafBounds[otherIndex] ? rowBound : leafBounds[otherIndex];
      let cost = 0;
      // Most pairs exceed the bound before the last dimension.
      for (
        let a = start, b = otherIndex * dimensionCount;
        a < end && cost < bound;
        a += 4, b += 4
      ) {
        const d0 = leafPoints[a] - leafPoints[b];
        const d1 = leafPoints[a + 1] - leafPoints[b + 1];
        const d2 = leafPoints[a + 2] - leafPoints[b + 2];
        const d3 = leafPoints[a + 3] - leafPoints[b + 3];
        cost += d0 * d0 + d1 * d1 + (d2 * d2 + d3 * d3);
      }
      if (cost >= bound) continue;
      const otherRow = rows[otherIndex];
      insertNeighbor(neighbors, row, otherRow, cost);
      insertNeighbor(neighbors, otherRow, row, cost);
      rowBound = costs[(row + 1) * NEIGHBOR_COUNT - 1];
      leafBounds[otherIndex] = costs[(otherRow + 1) * NEIGHBOR_COUNT - 1];
    }
    leafBounds[index] = rowBound;
  }
}
