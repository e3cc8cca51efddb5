import type { ScoreKind } from '@core/data/predictions';
import { formatPercent, formatPlural } from '@core/util/text';
import type { DatasetSummary, ItemSummary, RunSummary } from '@core/contracts/types';

export interface Option<Value> {
  value: Value;
  title: string;
  /** Shown as a tooltip. */
  hint?: string;
}

export function toOptions(names: readonly string[]): Option<string>[] {
  return names.map((name) => ({ value: name, title: name }));
}

export function formatItemCount(count: number, dataset: Pick<DatasetSummary, 'mediaType'>): string {
  return formatPlural(count, dataset.mediaType === 'images' ? 'image' : 'row');
}

export function formatItemTitle({ id, cells }: ItemSummary): string {
  return cells ? `Row ${id}` : id;
}

export function formatRunTitle({ id, name }: RunSummary): string {
  return `${id} · ${name}`;
}

export function toRunOptions(runs: RunSummary[]): Option<number>[] {
  return runs.map((run) => ({ value: run.id, title: formatRunTitle(run) }));
}

/**
 * Formats a probability as a percentage with `fractionDigits` decimals, and any other score with
 * two decimals. Returns '' if `kind` is 'label'.
 */
export function formatScore(score: number, kind: ScoreKind, fractionDigits: number = 1): string {
  if (kind === 'label') return '';
  return kind === 'probability' ? formatPercent(score, fractionDigits) : score.toFixed(2);
}

export function formatMetric(value: number | null, fractionDigits: number = 3): string {
  return value === null ? '–' : value.toFixed(fractionDigits);
}

/**
 * Rounds a table cell that has five or more decimals, because truncating the text would hide its
 * exponent. Returns other cells unchanged.
 */
export function formatCell(cell: string): string {
  if (!/^-?\d*\.\d{5,}(e[+-]?\d+)?$/i.test(cell)) return cell;
  const value = Number(cell);
  return Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3);
}

export function formatSeconds(seconds: number): string {
  return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
}

export { hasTinyImages } from '@core/data/image';
