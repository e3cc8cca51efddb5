import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { selectIntensityWindow } from '@core/formats/images/intensity-window';
import { Random } from '@core/math/random';
import { createCli } from '../../helpers/cli';
import { encodeNpy, openDataset, writeFiles } from '../../helpers/datasets';

const SIZE = 48;

/** Creates a background of 29950 ± 4 with an optional square defect (+60) on a 7 × 7 grid. */
function createSamples(random: Random, hasDefect: boolean, gridIndex: number) {
  const [left, top] = [6 * (gridIndex % 7), 6 * Math.floor(gridIndex / 7)];
  return new Uint16Array(SIZE * SIZE).map((_, index) => {
    const [x, y] = [(index % SIZE) - left, Math.floor(index / SIZE) - top];
    const isInDefect = hasDefect && x >= 0 && x < 8 && y >= 0 && y < 8;
    return 29946 + random.nextInt(9) + (isInDefect ? 60 : 0);
  });
}

function writeImages(seed: number, classNames: string[]) {
  const random = new Random(seed);
  const files = classNames.map((name, index) => {
    const data = createSamples(random, name === 'defect', index % 49);
    return [
      `${name}/${index}.png`,
      encode({ width: SIZE, height: SIZE, channels: 1, depth: 16, data }),
    ];
  });
  return writeFiles(Object.fromEntries(files));
}

const repeatClasses = (count: number, ...names: string[]) =>
  names.flatMap((name) => new Array<string>(count).fill(name));

test.each([
  ['the full range', { 0: 1000, 32896: 1000, 65535: 1000 }, [0, 65535]],
  ['12 bits', { 100: 1000, 3000: 1000 }, [0, 4095]],
  ['a narrow range', { 29946: 1e6, 29954: 1e6 }, [29946, 29954]],
  ['a rare defect', { 29946: 1e6, 29954: 1e6, 30014: 1 }, [29946, 30014]],
  ['dead and hot pixels', { 0: 50, 29946: 1e6, 30014: 1e6, 65535: 50 }, [29946, 30014]],
  ['one value', { 500: 1000 }, [0, 1023]],
  ['no samples', {}, [0, 65535]],
])('selectIntensityWindow handles %s', (_, counts, expected) => {
  expect(selectIntensityWindow(Object.assign(new Float64Array(65536), counts))).toEqual(expected);
});

test('16-bit images of a narrow range are windowed, separable and not duplicates', async () => {
  const cli = createCli();
  const data = writeImages(1, repeatClasses(40, 'good', 'defect'));
  expect((await cli.runJson('info', data)).notes.join()).toContain(
    '29946 is black and 30014 is white',
  );
  expect((await cli.runJson('run', data)).accuracy).toBeGreaterThan(0.95);
  expect((await cli.runJson('audit', data)).duplicates).toEqual([]);
});

test('predict applies the training set’s intensity window to new images', async () => {
  const cli = createCli();
  const data = writeImages(1, repeatClasses(40, 'good', 'defect'));
  await cli.runJson('run', data);
  const { predictions } = await cli.runJson(
    'predict',
    data,
    writeImages(2, repeatClasses(8, 'good')),
  );
  expect(predictions.map(({ predicted }) => predicted)).toEqual(repeatClasses(8, 'good'));
});

test('a defect outside the measured sample widens the window', async () => {
  // The sample takes every second file, and this is the 302nd.
  const data = writeImages(3, [...repeatClasses(301, 'a'), 'defect']);
  expect((await createCli().runJson('info', data)).notes.join()).toMatch(/and 3001\d is white/);
});

test.each([
  ['<u2', Uint16Array.of(29946, 29954, 30014, 29980)],
  ['<f4', Float32Array.of(290, 290.8, 296.8, 293.41)],
])('a %s array of a narrow range is windowed', async (type, values) => {
  const data = await openDataset(writeFiles({ 'images.npy': encodeNpy(type, [1, 2, 2], values) }));
  expect(await data.readPixels()).toEqual([[0, 30, 255, 128]]);
});
