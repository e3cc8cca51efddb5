import { writeSyntheticIdx } from '../support/data';
import { runInterleaved, measureCli, type Measurement } from '../support/measure';
import { matchesFilters, formatMegabytes, formatSeconds, startTable } from '../support/table';

const MODELS = ['auto', 'logistic', 'sgd', 'perceptron', 'gda', 'bayes'];
const ROW_COUNTS = [10_000, 100_000];

type FitMeasurement = Measurement<{ seconds: { fit: number } }>;

/** Measures how fit time and memory grow with ten times the training rows. */
export async function run(filters: string[]): Promise<void> {
  const directories = ROW_COUNTS.map((trainCount) =>
    writeSyntheticIdx({ train: trainCount, test: 1000, imageSize: 12, classCount: 10 }),
  );
  const printRow = startTable(
    'Model',
    'Fit, 10,000 rows',
    '100,000',
    'Growth',
    'Memory, 10,000',
    '100,000',
  );
  for (const model of MODELS.filter((name) => matchesFilters(filters, name))) {
    const measurements: FitMeasurement[] = await runInterleaved(
      directories.map(
        (directory) => () => measureCli('run', directory, '--features', 'pixels', '--model', model),
      ),
    );
    const [smallFitSeconds, largeFitSeconds] = measurements.map(({ result }) => result.seconds.fit);
    const growth = `${(largeFitSeconds / smallFitSeconds).toFixed(1)}×`;
    printRow(
      model,
      formatSeconds(smallFitSeconds),
      formatSeconds(largeFitSeconds),
      growth,
      ...measurements.map(({ peakBytes }) => formatMegabytes(peakBytes)),
    );
  }
}
