import type { Comparison } from '@core/metrics/comparison';
import { formatCount } from '@core/util/text';
import type { HeatmapCells } from '../../ui/charts/heatmap';

/**
 * Builds heatmap cells of the change in error count between two runs. The diagonal is determined by
 * the rest of its row, so it is hatched.
 */
export function buildDifferenceCells({ classes, cells }: Comparison): HeatmapCells {
  const getCellIndex = (label: number, predicted: number): number =>
    label * classes.length + predicted;
  const cellByIndex = new Map(
    cells.map((cell) => [getCellIndex(cell.label, cell.predicted), cell]),
  );
  const getCounts = (label: number, predicted: number): { before: number; after: number } =>
    cellByIndex.get(getCellIndex(label, predicted)) ?? { before: 0, after: 0 };
  const getErrorDelta = (label: number, predicted: number): number => {
    const { before, after } = getCounts(label, predicted);
    return label === predicted ? 0 : after - before;
  };
  const maxAbsDelta = cells.reduce(
    (max, { label, predicted }) => Math.max(max, Math.abs(getErrorDelta(label, predicted))),
    1,
  );
  return {
    classes,
    getIntensity: (label, predicted) =>
      label === predicted ? null : getErrorDelta(label, predicted) / maxAbsDelta,
    formatCell(label, predicted) {
      const delta = getErrorDelta(label, predicted);
      return delta === 0 ? '' : `${delta > 0 ? '+' : '−'}${Math.abs(delta)}`;
    },
    describeCell(label, predicted) {
      const { before, after } = getCounts(label, predicted);
      const counts = `${formatCount(before)} before, ${formatCount(after)} now`;
      return `Labeled ${classes[label]}, predicted ${classes[predicted]}: ${counts}`;
    },
  };
}
