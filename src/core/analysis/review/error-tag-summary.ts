import type { ItemTable } from '../../data/item-table';
import type { ScoredPredictions } from '../../data/predictions';
import { filterIndices, gatherValues, range } from '../../math/matrix/indices';
import { compareNatural } from '../../util/text';
import { type ReviewAnnotationMap, isReviewed } from '../../labels/review-annotations';

export interface ErrorTagCount {
  errorTag: string;
  errorCount: number;
  /** The fraction of the run's errors. An error may have several tags, so the sum may exceed 1. */
  fraction: number;
  /** The run's accuracy if every error with this tag were fixed. */
  accuracyIfFixed: number;
}

export interface ErrorTagSummary {
  errorCount: number;
  reviewedCount: number;
  /** Sorted by descending count. */
  errorTags: ErrorTagCount[];
}

export function summarizeErrorTags(
  items: ItemTable,
  annotations: ReviewAnnotationMap,
  { keys, labels, predicted }: Pick<ScoredPredictions, 'keys' | 'labels' | 'predicted'>,
): ErrorTagSummary {
  const errorKeys = gatherValues(
    keys,
    filterIndices(range(keys.length), (row) => labels[row] !== predicted[row]),
  );
  const correctCount = keys.length - errorKeys.length;
  return {
    errorCount: errorKeys.length,
    reviewedCount: filterIndices(errorKeys, (key) => isReviewed(items, annotations, key)).length,
    errorTags: countErrorTags(annotations, errorKeys).map(({ name, count }) => ({
      errorTag: name,
      errorCount: count,
      fraction: count / errorKeys.length,
      accuracyIfFixed: (correctCount + count) / keys.length,
    })),
  };
}

/** Counts the error tags of the items `keys`, sorted by descending count. */
export function countErrorTags(
  annotations: ReviewAnnotationMap,
  keys: Iterable<number>,
): { name: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const key of keys) {
    for (const errorTag of annotations.get(key)?.errorTags ?? []) {
      counts.set(errorTag, (counts.get(errorTag) ?? 0) + 1);
    }
  }
  return Array.from(counts, ([name, count]) => ({ name, count })).sort(
    (a, b) => b.count - a.count || compareNatural(a.name, b.name),
  );
}
