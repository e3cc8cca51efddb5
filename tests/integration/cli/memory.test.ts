import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '@core/math/random';
import { createCli } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { encodeIdxHeader } from '../../helpers/idx';

/** Writes IDX files of 8×8 images: a class pattern plus noise, so there are no duplicates. */
function writeImages(count: number, classCount: number) {
  const directory = createTempDirectory();
  const labels = Array.from({ length: count }, (_, row) => row % classCount);
  const random = new Random(0);
  const pixels = new Uint8Array(count * 64).map(
    (_, index) => (labels[index >> 6] + 1) * (index % 64) + random.nextInt(100),
  );
  writeFileSync(
    join(directory, 'images-idx3-ubyte'),
    Buffer.concat([encodeIdxHeader(0x803, count, 8, 8), pixels]),
  );
  writeFileSync(
    join(directory, 'labels-idx1-ubyte'),
    Buffer.concat([encodeIdxHeader(0xc01, count), encodeIdxHeader(...labels)]),
  );
  return directory;
}

function createCliWithMemoryLimit(gigabytes: number) {
  const cli = createCli();
  Object.assign(cli.env, { OFFDIAG_MEMORY: String(gigabytes) });
  return cli;
}

test.for([
  [
    'run --features pixels:size=512',
    /Computing pixels:size=512 for 20,000 items .* 5.24 GB .* only 4 GB/,
  ],
  ['audit --features pixels:size=512', /for 16,000 items needs at least 4.19 GB/],
  ['run --features pixels:size=256+standardize', /at least 6.55 GB.*a smaller size/],
  ['run --features pixels:size=512+project:dims=1000', /too large a matrix/],
  [
    'run --features pixels:size=160 --model logistic',
    /in 1,000 classes needs at least .* fewer features/,
  ],
  [
    'run --features pixels:size=160 --model gda:covariance=class',
    /can be stored. Use covariance=shared/,
  ],
  ['run --features pixels:size=160 --model gda', /gda cannot take 25,600 features/],
  ['run --features pixels:size=256 --model forest', /too many for forest/],
  [
    'run --features pixels:size=16 --model knn --strategy ovr',
    /model of 5.12 GB.*without a strategy/,
  ],
  ['run --model logistic --strategy ovo', /499,500 models/],
  [
    'run --features pixels+standardize --sweep size=8,512',
    /Computing pixels:size=512|needs at least/,
  ],
] as const)('%s exceeds a resource limit and fails with advice', async ([command, message]) => {
  const [name, ...options] = command.split(' ');
  expect(
    await createCliWithMemoryLimit(4).runExpectingError(
      name,
      writeImages(20_000, 1000),
      ...options,
    ),
  ).toMatch(message);
});

test('run computes features in batches when they exceed the memory limit', async () => {
  const { runJson, runExpectingError } = createCliWithMemoryLimit(0.02);
  const runArgs = [
    'run',
    writeImages(3000, 3),
    '--model',
    'gda',
    '--split',
    'holdout:0.2',
    '--features',
  ];
  expect(await runExpectingError(...runArgs, 'pixels:size=96+pca:dims=2')).toMatch(/sample=5000/);
  expect((await runJson(...runArgs, 'pixels:size=96+pca:dims=2,sample=100')).accuracy).toBe(1);
});
