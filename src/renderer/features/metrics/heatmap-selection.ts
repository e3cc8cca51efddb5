import type { Filter, Query } from '@core/query/query';
import type { HeatmapSelection } from '../../ui/charts/heatmap';
import { findFilter } from '../../widgets/gallery/filters';

export function getHeatmapSelection(query: Query): HeatmapSelection {
  return {
    label: findFilter(query, 'truth')?.class ?? null,
    predicted: findFilter(query, 'predicted')?.class ?? null,
  };
}

/**
 * Returns `query` filtered to a heatmap selection: all items of a cell, or the errors of a row or
 * column. Removes the `cause` filter and preserves unrelated filters.
 */
export function applyHeatmapSelection(query: Query, { label, predicted }: HeatmapSelection): Query {
  const filters: Filter[] = query.filters.filter(
    ({ kind }) => !['truth', 'predicted', 'outcome', 'cause'].includes(kind),
  );
  if (label !== null) filters.push({ kind: 'truth', class: label });
  if (predicted !== null) filters.push({ kind: 'predicted', class: predicted });
  filters.push({
    kind: 'outcome',
    outcome: label !== null && label === predicted ? 'right' : 'wrong',
  });
  return { ...query, filters };
}
