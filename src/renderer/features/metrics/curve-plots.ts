import type { CurvePoint } from '@core/metrics/curves';
import { divideOrNull } from '@core/metrics/confusion';
import { computeRate } from '@core/metrics/binary-confusion';
import { formatPercent } from '@core/util/text';
import type { Point, ScaleOptions } from 'chart.js';

export interface CurvePlot {
  label: string;
  xAxis: ScaleOptions<'linear'>;
  yTitle: string;
  x(point: CurvePoint): number | null;
  lines: { title: string; color: string; y(point: CurvePoint): number | null }[];
  /** The first point of each line, before the highest threshold. */
  origin?: Point;
}

const computePrecision = (point: CurvePoint): number | null => computeRate(point, 'precision');
const computeRecall = (point: CurvePoint): number | null => computeRate(point, 'recall');

export const THRESHOLD_PLOT: CurvePlot = {
  label: 'Precision and recall against the threshold',
  xAxis: { title: { display: true, text: 'Threshold' }, ticks: { maxTicksLimit: 6 } },
  yTitle: '',
  x: ({ threshold }) => threshold,
  lines: [
    { title: 'Precision', color: 'accent', y: computePrecision },
    { title: 'Recall', color: 'right', y: computeRecall },
  ],
};

export const PRECISION_RECALL_PLOT: CurvePlot = {
  label: 'Precision against recall',
  xAxis: createPercentAxis('Recall'),
  yTitle: 'Precision',
  x: computeRecall,
  lines: [{ title: 'Precision', color: 'accent', y: computePrecision }],
};

export const ROC_PLOT: CurvePlot = {
  label: 'ROC curve',
  xAxis: createPercentAxis('False positive rate'),
  yTitle: 'Recall',
  x: ({ fp, tn }) => divideOrNull(fp, fp + tn),
  lines: [{ title: 'Recall', color: 'accent', y: computeRecall }],
  origin: { x: 0, y: 0 },
};

/** Creates an axis for fractions in [0, 1], labeled as percentages. */
export function createPercentAxis(title: string): ScaleOptions<'linear'> {
  return {
    min: 0,
    max: 1,
    title: { display: title !== '', text: title },
    ticks: {
      stepSize: 0.25,
      maxRotation: 0,
      callback: (fraction) => formatPercent(Number(fraction), 0),
    },
  };
}
