import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '@core/math/random';
import { createTempDirectory } from './files';

/** Writes an unlabeled CSV of isotropic Gaussian clusters, with `sizes[i]` rows in cluster `i`. */
export function writeClusters(sizes: number[], standardDeviation = 1) {
  const random = new Random(3);
  const clusterIndices = random.shuffle(
    sizes.flatMap((size, clusterIndex) => new Array<number>(size).fill(clusterIndex)),
  );
  const rows = clusterIndices.map((clusterIndex) =>
    sizes.map((_, axis) =>
      (5 * Number(axis === clusterIndex) + standardDeviation * random.normal()).toFixed(3),
    ),
  );
  const file = join(createTempDirectory(), 'clusters.csv');
  const header = [...sizes.map((_, axis) => `size${axis}`), 'label'];
  writeFileSync(file, [header, ...rows.map((row) => [...row, ''])].join('\n'));
  return { file, getTrueLabel: (key: number) => `kind ${clusterIndices[key]}` };
}
