import { createMatrixView, type Matrix } from '@core/math/matrix/matrix';
import type { TrainingSet } from '@core/models/classifier';
import { classifiers } from '@core/models/registry';
import { withStrategy } from '@core/models/multiclass/strategies';
import { resolveComponent } from '@core/util/component-definition';
import { parseComponentConfig } from '@core/util/component-config';
import { createTestContext } from './context';

export function createFloatMatrix(rows: number[][]) {
  return createMatrixView(Float32Array.from(rows.flat()), rows[0].length);
}

export function createTrainingSet(features: Matrix, labels: ArrayLike<number>): TrainingSet {
  const codes = Int32Array.from(labels);
  const classes = Array.from(new Set(codes), (_, label) => `class ${label}`);
  return { features, labels: codes, classes, groups: null };
}

/** Fits the model that `spec` describes in CLI syntax, such as `knn:k=3`. */
export async function trainModel(
  spec: string,
  data: TrainingSet,
  strategy: string | null = null,
  context = createTestContext(),
) {
  const { definition, options } = resolveComponent(
    parseComponentConfig(spec),
    classifiers,
    'model',
  );
  const classifier = strategy
    ? withStrategy(parseComponentConfig(strategy), definition)
    : definition;
  const model: unknown = await classifier.fit(data, options, context);
  const score = (features: Matrix, fittedModel = model) =>
    (classifier as typeof definition).score(fittedModel, features, context);
  const { codec } = classifier as typeof definition;
  return { model, codec, score, summary: (classifier as typeof definition).summarize?.(model) };
}

export function computeMaxAbsError(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  if (actual.length !== expected.length) return Infinity;
  return Array.from(actual).reduce(
    (maxError, value, index) => Math.max(maxError, Math.abs(value - expected[index])),
    0,
  );
}

export function computeAccuracy(predicted: Int32Array, labels: ArrayLike<number>) {
  return predicted.filter((label, row) => label === labels[row]).length / predicted.length;
}

/** Lists the sorted path of every key in a stored value. Array elements share the path `[]`. */
export function listKeyPaths(value: unknown, prefix = ''): string[] {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return [];
  const paths = Array.isArray(value)
    ? value.flatMap((element) => listKeyPaths(element, `${prefix}[]`))
    : Object.entries(value).flatMap(([key, child]) =>
        child === undefined ? [] : [`${prefix}.${key}`, ...listKeyPaths(child, `${prefix}.${key}`)],
      );
  return [...new Set(paths)].sort();
}
