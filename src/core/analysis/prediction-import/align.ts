import { MISSING } from '../../data/categorical-column';
import type { ScoredPredictions, LabeledSubset } from '../../data/predictions';
import { assertWithinLimit } from '../../formats/limits';
import { computeExtent } from '../../math/matrix/indices';
import { createScores } from '../../models/classifier';
import { mapClasses, type ClassConfig } from '../../training/classes';
import type { TaskConfig } from '../../training/run-config';
import { compareNatural } from '../../util/text';
import { createNote } from '../../util/notes';
import type { ImportDiagnostics } from './mapping';
import type { ParsedPredictions } from './parse-predictions';

/** Reindexes the predictions and the labels to the union of their classes, matched by name. */
export function alignPredictions(
  subset: LabeledSubset,
  predictions: ParsedPredictions,
  rowByKey: Map<number, number>,
  runConfig: TaskConfig,
  diagnostics: ImportDiagnostics,
): ScoredPredictions {
  const labels = [...new Set(subset.labels)].map((label) => subset.classes[label]);
  const targetClasses = getMergedNames(predictions.classes, subset.classes, runConfig.classes);
  const classes = [...new Set([...labels, ...targetClasses])]
    .filter((name) => name !== null)
    .sort(compareNatural);
  assertWithinLimit('whole', subset.keys.length * classes.length * Float64Array.BYTES_PER_ELEMENT);
  const indexByClassName = new Map<string | null, number>(
    classes.map((name, index) => [name, index]),
  );
  const columnByClass = targetClasses.map((name) => indexByClassName.get(name) ?? MISSING);
  const isMerging = targetClasses.some((name, index) => name !== predictions.classes[index]);
  const { kind } = predictions;

  const values = new Float64Array(subset.keys.length * classes.length);
  const statedPredictions = new Int32Array(subset.keys.length);
  subset.keys.forEach((key, row) => {
    const fileRow = rowByKey.get(key) ?? 0;
    const modelValues = predictions.values.subarray(
      fileRow * targetClasses.length,
      (fileRow + 1) * targetClasses.length,
    );
    scatterRowScores(
      modelValues,
      columnByClass,
      values.subarray(row * classes.length, (row + 1) * classes.length),
      kind,
      isMerging,
    );
    statedPredictions[row] = columnByClass[predictions.predicted[fileRow]];
  });

  const unscoredClasses = labels.filter((name) => !targetClasses.includes(name));
  if (unscoredClasses.length > 0) {
    diagnostics.warnings.push(createNote('classes-without-scores', unscoredClasses));
  }
  const classesWithoutItems = classes.filter((name) => !labels.includes(name));
  if (classesWithoutItems.length > 0)
    diagnostics.notes.push(createNote('classes-without-items', classesWithoutItems));
  return {
    ...subset,
    classes,
    labels: subset.labels.map((label) => indexByClassName.get(subset.classes[label]) ?? MISSING),
    foldIndices: new Int32Array(subset.keys.length),
    kind,
    values,
    predicted: isMerging ? createScores(kind, values, classes.length).predicted : statedPredictions,
  };
}

/** Maps each model class to its class under `config`, or to null if it is excluded. */
function getMergedNames(
  modelClasses: string[],
  runClasses: string[],
  config: ClassConfig | undefined,
): (string | null)[] {
  if (config === undefined || modelClasses.every((name) => runClasses.includes(name)))
    return modelClasses;
  const { classes, classByLabel } = mapClasses(modelClasses, config);
  return Array.from(classByLabel, (target) => classes[target] ?? null);
}

/**
 * Writes one row of scores to `row`. Merged classes sum their probabilities or take the maximum
 * score.
 */
function scatterRowScores(
  modelValues: Float64Array,
  columns: number[],
  row: Float64Array,
  kind: ParsedPredictions['kind'],
  isMerging: boolean,
): void {
  const isAdditive = kind === 'probability';
  if (kind === 'score') row.fill(computeExtent(modelValues)[0] - 1);
  for (let index = 0; index < modelValues.length; index++) {
    if (columns[index] === MISSING) continue;
    row[columns[index]] = isAdditive
      ? row[columns[index]] + modelValues[index]
      : Math.max(row[columns[index]], modelValues[index]);
  }
  const total = isAdditive && isMerging ? row.reduce((sum, value) => sum + value) : 0;
  if (total > 0) row.forEach((value, index) => (row[index] = value / total));
}
