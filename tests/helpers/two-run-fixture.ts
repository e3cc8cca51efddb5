import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { Random } from '@core/math/random';
import { writeImages } from '../e2e/synthetic-datasets';
import { createCli } from './cli';
import { createTempDirectory } from './files';

export const TWO_RUN_CLASSES = ['<img src=x onerror=alert(1)>', 'dog', 'eel'];

interface Prediction {
  predicted: number;
  scores: number[];
}

/** Writes images and two imported runs with known scores. The second has a high error rate in fog. */
export async function writeTwoRunFixture() {
  const random = new Random(2);
  function samplePrediction(label: number, errorRate: number): Prediction {
    const predicted = random.uniform() < errorRate ? (label + 1 + random.nextInt(2)) % 3 : label;
    const confidence = 0.505 + random.nextInt(49) / 100;
    const runnerUpOffset = random.nextInt(2) + 1;
    const scores = [0, 0, 0];
    scores[predicted] = confidence;
    scores[(predicted + runnerUpOffset) % 3] = 0.75 * (1 - confidence);
    scores[(predicted + 3 - runnerUpOffset) % 3] = 0.25 * (1 - confidence);
    return { predicted, scores };
  }
  const items = Array.from({ length: 120 }, (_, index) => {
    const label = index % 3;
    const weather = ['<b>fog</b>', 'rain', 'snow', 'sun', 'wind'][index % 5];
    const [beforePrediction, afterPrediction] = [
      samplePrediction(label, 0.2),
      samplePrediction(label, index % 5 === 0 ? 0.7 : 0.05),
    ];
    return {
      id: `image${index}.bmp`,
      label,
      weather,
      before: beforePrediction,
      after: afterPrediction,
    };
  });

  const data = writeImages(items.map(({ id, label }) => [id, label]));
  const metadata = items.map(({ id, label, weather }) => ({
    file: id,
    label: TWO_RUN_CLASSES[label],
    weather,
  }));
  writeFileSync(join(data, 'labels.csv'), Papa.unparse(metadata));
  const cli = createCli();
  for (const runName of ['before', 'after'] as const) {
    const file = join(createTempDirectory(), `${runName}.csv`);
    const rows = items.map((item) => [item.id, ...item[runName].scores]);
    writeFileSync(file, Papa.unparse([['id', ...TWO_RUN_CLASSES], ...rows]));
    await cli.runJson('evaluate', data, '--scores', file, '--name', runName);
  }
  return { data, cli, items };
}

export type TwoRunItem = Awaited<ReturnType<typeof writeTwoRunFixture>>['items'][number];
