import type { ComputeContext } from '../../features/context';
import type { TableReader } from '../../data/dataset-reader';
import { createFeatureCache } from '../../features/cache';
import { splitIntoChunks } from '../../features/features';
import { gatherValues, range } from '../../math/matrix/indices';
import { Random } from '../../math/random';
import { resolveClassifier, fitPipeline, scorePipeline } from '../../training/pipeline';
import type { ClassGaussian } from '../../models/inspection';
import type { Point, Points } from './points';
import { parseFeatureConfig, type ComponentConfig } from '../../util/component-config';

/**
 * The decision regions, over the unit square, of a model fitted on the two projected coordinates.
 */
export interface DecisionRegions {
  /** The number of grid cells along each axis. */
  gridSize: number;
  /** The predicted class of each cell, row-major from the bottom row. */
  cells: number[];
  gaussians: GaussianEllipse[];
  /** The number of training items. */
  trainingCount: number;
}

/** A 2D Gaussian: `center` + u·`firstAxis` + v·`secondAxis` has Mahalanobis distance √(u² + v²). */
export interface GaussianEllipse {
  label: number;
  center: Point;
  firstAxis: Point;
  secondAxis: Point;
}

export interface LabeledPoints extends Points {
  /** Each point's index into `classes`; negative if it is unlabeled. */
  labels: Int32Array;
  classes: string[];
}

const GRID_SIZE = 300;
const MAX_TRAINING_SAMPLES = 5000;
const RANDOM_STREAM = 0x726567;

/** Fits `model` on the labeled points, and predicts each cell of a regular grid. */
export async function computeDecisionRegions(
  points: LabeledPoints,
  model: ComponentConfig,
  parentContext: ComputeContext,
): Promise<DecisionRegions> {
  // Use a private cache: these tables have no fingerprint to distinguish them in the shared one.
  const context = { ...parentContext, cache: createFeatureCache() };
  const { labels, classes } = points;
  const keys = sampleTrainingRows(labels, context.seed);
  const { definition } = resolveClassifier({ model });
  // Without standardization, the model's Gaussians are in projection coordinates.
  const pipeline = await fitPipeline(
    {
      reader: createTableReader(points),
      keys,
      labels: gatherValues(labels, keys),
      classes,
      groups: null,
    },
    {
      features: parseFeatureConfig(definition.getGaussians ? 'columns' : 'columns+standardize'),
      model,
    },
    context,
  );

  const zeros = new Float32Array(GRID_SIZE * GRID_SIZE);
  const grid = createTableReader({
    x: zeros.map((_, cell) => ((cell % GRID_SIZE) + 0.5) / GRID_SIZE),
    y: zeros.map((_, cell) => (Math.floor(cell / GRID_SIZE) + 0.5) / GRID_SIZE),
  });
  const cells = new Int32Array(zeros.length);
  for (const chunk of splitIntoChunks(range(cells.length), 8 * classes.length)) {
    cells.set((await scorePipeline(pipeline, grid, chunk, context)).predicted, chunk[0]);
  }
  const gaussians = toEllipses(
    definition.getGaussians?.(pipeline.model) ?? [],
    pipeline.fittedClassIndices,
  );
  return { gridSize: GRID_SIZE, cells: [...cells], gaussians, trainingCount: keys.length };
}

/** Returns a random sample of the labeled rows, plus one row for each class that it lacks. */
function sampleTrainingRows(labels: Int32Array, seed: number): Int32Array {
  const rows: number[] = [];
  const sampledClasses = new Set<number>();
  for (const row of new Random(seed, RANDOM_STREAM).shuffle(range(labels.length))) {
    if (labels[row] < 0 || (rows.length >= MAX_TRAINING_SAMPLES && sampledClasses.has(labels[row])))
      continue;
    rows.push(row);
    sampledClasses.add(labels[row]);
  }
  return Int32Array.from(rows).sort();
}

function createTableReader(points: Points): TableReader {
  return {
    kind: 'table',
    fingerprint: '',
    columns: (['x', 'y'] as const).map((name) => ({
      name,
      kind: 'number',
      numbers: new Float64Array(points[name]),
    })),
  };
}

/**
 * Converts class Gaussians to ellipses, whose axes are the columns of the covariance's Cholesky
 * factor.
 */
function toEllipses(gaussians: ClassGaussian[], fittedClassIndices: Int32Array): GaussianEllipse[] {
  return gaussians.flatMap(({ mean, covariance: matrix }, index) => {
    if (!matrix) return [];
    const [varianceX, covariance, , varianceY] = matrix;
    const width = Math.sqrt(varianceX);
    const shear = width > 0 ? covariance / width : 0;
    return {
      label: fittedClassIndices[index],
      center: { x: mean[0], y: mean[1] },
      firstAxis: { x: width, y: shear },
      secondAxis: { x: 0, y: Math.sqrt(Math.max(0, varianceY - shear ** 2)) },
    };
  });
}
