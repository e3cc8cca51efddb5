import type { Workers } from '../../math/context';
import { InputError } from '../../util/errors';
import { gatherValues, range } from '../../math/matrix/indices';
import {
  createMatrix,
  createMatrixView,
  splitIntoRowBlocks,
  getRow,
  getValueType,
  type Matrix,
} from '../../math/matrix/matrix';
import { sortByValue } from '../../math/matrix/sort';
import { getMatrixByteLength, type MatrixShape } from '../../math/memory';
import { formatCount } from '../../util/text';
import type { TrainingSet } from '../classifier';
import { task as rankTask, COLUMNS_PER_TASK } from './ranks.task';

/** The training data of all trees: rows sorted by class, in shared memory. */
export interface ForestTrainingData {
  features: Matrix;
  labels: Int32Array;
  /**
   * The rank of each value within its column, [rowCount, columnCount], so that no tree has to sort.
   */
  ranks: Uint8Array | Uint16Array;
}

/** The largest array that Electron allocates. */
const MAX_RANK_BYTES = 2 ** 30;

/**
 * Estimates the bytes of `ForestTrainingData`.
 *
 * @throws InputError if the ranks exceed `MAX_RANK_BYTES`.
 */
export function estimateTrainingDataBytes(shape: MatrixShape): number {
  const { rowCount, columnCount, type } = shape;
  if (getRankByteLength(shape) > MAX_RANK_BYTES) {
    throw new InputError(
      `${formatCount(rowCount)} items of ${formatCount(columnCount)} features are too many for forest. ` +
        'Use fewer features, for example with pca, or train on fewer items.',
    );
  }
  return getRankByteLength(shape) + (type === 'bytes' ? 0 : getMatrixByteLength(shape));
}

function getRankByteLength({ rowCount, columnCount, type }: MatrixShape): number {
  return rowCount * columnCount * (type === 'bytes' ? 1 : 2);
}

export async function prepareTrainingData(
  data: TrainingSet,
  workers: Workers,
): Promise<ForestTrainingData> {
  const { rowCount, columnCount } = data.features;
  const type = getValueType(data.features);
  const isBytes = type === 'bytes';
  const buffer = new SharedArrayBuffer(getRankByteLength({ rowCount, columnCount, type }));
  const features = isBytes
    ? createMatrixView(new Uint8Array(buffer), columnCount)
    : createMatrix(rowCount, columnCount, 'floats', 'shared');
  const order = sortByValue(range(rowCount), (row) => data.labels[row]);
  for (const { start, values } of splitIntoRowBlocks(features, 1)) {
    values.set(getRow(data.features, order[start]));
  }
  const labels = gatherValues(data.labels, order);
  if (isBytes) return { features, labels, ranks: new Uint8Array(buffer) };

  const ranks = new Uint16Array(buffer);
  const firstColumns = range(Math.ceil(columnCount / COLUMNS_PER_TASK)).map(
    (index) => index * COLUMNS_PER_TASK,
  );
  const uniqueCounts = await workers.map(
    rankTask,
    Array.from(firstColumns, (firstColumn) => ({ features, firstColumn, ranks })),
  );
  if (uniqueCounts.some((count) => count > 256)) return { features, labels, ranks };
  // Tree building is memory-bound, so halving the size is worth the copy.
  const byteRanks = new Uint8Array(new SharedArrayBuffer(ranks.length));
  byteRanks.set(ranks);
  return { features, labels, ranks: byteRanks };
}
