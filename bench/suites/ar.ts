import { formatPercent } from '@core/util/text';
import { isAvailable } from '../support/data';
import { runInterleaved, measureCli, measureBaseline, type Measurement } from '../support/measure';
import { formatMegabytes, formatSpeedup, formatSeconds, startTable } from '../support/table';

interface Result {
  accuracy: number;
  seconds: Record<string, number>;
}

/** Times the AR gender protocol end to end, against Pillow, NumPy and scikit-learn. */
export async function run(): Promise<void> {
  const directory = process.env.OFFDIAG_AR;
  if (!isAvailable(directory, 'OFFDIAG_AR')) return;
  const [offdiagMeasurement, baseline] = await runInterleaved<Result>([
    () => measureCli('run', directory, '--preset', 'ar-gender'),
    () => measureBaseline('ar.py', directory),
  ]);
  const printRow = startTable('', 'Offdiag', 'Peer', 'Ratio');
  const printTimes = (
    title: string,
    getSeconds: (measurement: Measurement<Result>) => number,
  ): void =>
    printRow(
      title,
      formatSeconds(getSeconds(offdiagMeasurement)),
      formatSeconds(getSeconds(baseline)),
      formatSpeedup(getSeconds(offdiagMeasurement), getSeconds(baseline)),
    );
  printTimes('Files to accuracy', ({ result }) =>
    Object.values(result.seconds).reduce((sum, phaseSeconds) => sum + phaseSeconds),
  );
  printTimes('Whole process', ({ seconds }) => seconds);
  printRow(
    'Accuracy',
    formatPercent(offdiagMeasurement.result.accuracy),
    formatPercent(baseline.result.accuracy),
    '',
  );
  printRow(
    'Memory',
    formatMegabytes(offdiagMeasurement.peakBytes),
    formatMegabytes(baseline.peakBytes),
    '',
  );
}
