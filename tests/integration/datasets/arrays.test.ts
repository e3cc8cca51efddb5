import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readNpy } from '@core/formats/arrays/npy';
import { scanSource } from '@main/datasets/scan-source';
import { encodeIdx } from '../../../bench/support/data';
import { createTempDirectory } from '../../helpers/files';
import { encodeNpy, openDataset, writeFiles, type Files } from '../../helpers/datasets';
import * as fc from 'fast-check';

const createByteRange = (length: number) => Uint8Array.from({ length }, (_, index) => index);
const createImages = (count: number) => encodeIdx([count, 2, 3], createByteRange(count * 6));
const createLabels = (...values: number[]) => encodeIdx([values.length], Uint8Array.from(values));
const IDX_FILES = {
  'train-images-idx3-ubyte': createImages(3),
  'train-labels-idx1-ubyte': createLabels(1, 10, 2),
  't10k-images-idx3-ubyte': createImages(1),
  't10k-labels-idx1-ubyte': createLabels(2),
};
const renameFiles = (mapName: (name: string) => string, compress = (bytes: Buffer) => bytes) =>
  Object.fromEntries(
    Object.entries(IDX_FILES).map(([name, bytes]) => [mapName(name), compress(bytes)]),
  );

describe('IDX', () => {
  test.each<[string, Files]>([
    ['raw', IDX_FILES],
    ['gzipped', renameFiles((name) => `${name}.gz`, gzipSync)],
    ['gzipped, with no .gz', renameFiles((name) => name, gzipSync)],
    ['both raw and gzipped', { ...IDX_FILES, ...renameFiles((name) => `${name}.gz`, gzipSync) }],
    ['named with dots', renameFiles((name) => name.replace('-idx', '.idx'))],
    [
      'in directories of the same name',
      renameFiles((name) => `${name}/${name.replace('-idx', '.idx')}`),
    ],
    ['under other names', renameFiles((name) => `raw/${name.replace(/-idx.*/, '.bin')}`)],
  ])('reads files that are %s', async (_name, files) => {
    const root = writeFiles(files);
    const data = await openDataset(root);
    expect(data.getLabels()).toEqual({
      'train/0': '1',
      'train/1': '10',
      'train/2': '2',
      'test/0': '2',
    });
    expect(data.items.labels.categories).toEqual(['1', '2', '10']);
    expect(data.getField('split')['test/0']).toBe('test');
    rmSync(data.cacheDirectory, { recursive: true, force: true });
    expect((await data.readPixels([3, 2])).map((row) => row[5])).toEqual([5, 17]);
    const singleFileDataset = await openDataset(join(root, Object.keys(files)[0]));
    expect(Object.values(singleFileDataset.getLabels())).toEqual(['1', '10', '2']);
  });

  test('reads any keys in the requested order', async () => {
    const data = await openDataset(writeFiles(IDX_FILES));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(3), { minLength: 1 }), async (keys) => {
        const firstPixels = (await data.readPixels(keys)).map((row) => row[0]);
        expect(firstPixels).toEqual(keys.map((key) => (key % 3) * 6));
      }),
      { seed: 1 },
    );
  });

  test('the MNIST sample has all 70,000 items', async () => {
    const { items, getLabels } = await openDataset('sample:mnist');
    expect(items.count).toBe(70_000);
    expect(getLabels()).toMatchObject({ 'train/0': '5', 'test/0': '7', 'test/9634': '0' });
  });

  test('transposes EMNIST images and names their classes unless options override it', async () => {
    const root = writeFiles({
      ...renameFiles((name) => `emnist-letters-${name}`),
      ...renameFiles((name) => `emnist-digits-${name}`),
    });
    await expect(openDataset(root)).rejects.toMatchObject({
      option: 'set',
      choices: ['emnist-digits', 'emnist-letters'],
    });
    const lettersDataset = await openDataset(root, { set: 'emnist-letters' });
    expect(lettersDataset.items.labels.categories).toEqual(['A', 'B', 'J']);
    expect(lettersDataset.manifest.source.imageSize).toEqual({ width: 2, height: 3 });
    expect(await lettersDataset.readPixels([0])).toEqual([[0, 3, 1, 4, 2, 5]]);
    const untransposedDataset = await openDataset(root, {
      set: 'emnist-letters',
      transpose: false,
      classNames: 'numbers',
    });
    expect(untransposedDataset.items.labels.categories).toEqual(['1', '2', '10']);
    expect(await untransposedDataset.readPixels([0])).toEqual([[0, 1, 2, 3, 4, 5]]);
  });

  test('assigns the Fashion-MNIST class names', async () => {
    const { getLabels } = await openDataset(
      writeFiles(renameFiles((name) => `FashionMNIST/raw/${name}`)),
    );
    expect(getLabels()).toMatchObject({ 'train/0': 'Trouser', 'test/0': 'Pullover' });
  });

  test.each<[string, Uint8Array | string, RegExp]>([
    ['an HTML page', '<!DOCTYPE html><p>403', /t10k-images.*HTML/],
    [
      'mismatched counts',
      createImages(2),
      /t10k-images.* has 2 images, but t10k-labels.* has 1 label/,
    ],
    ['a truncated file', createImages(1).subarray(0, 20), /t10k-images.*cut off/],
    ['a truncated gzip', gzipSync(createImages(1)).subarray(0, -9), /t10k-images.*cut off/],
    [
      'a gzip bomb',
      gzipSync(Buffer.concat([createImages(1), Buffer.alloc(1e7)])),
      /more than its header/,
    ],
    ['too many items', encodeIdx([2 ** 31, 2, 3], createByteRange(6)), /limit is 10,000,000/],
  ])('rejects %s and creates no project directory', async (_name, bytes, message) => {
    const trainingBytes = gzipSync(IDX_FILES['train-images-idx3-ubyte']);
    const root = writeFiles({
      ...IDX_FILES,
      'train-images-idx3-ubyte': trainingBytes,
      't10k-images-idx3-ubyte': bytes,
    });
    const projectDirectory = join(createTempDirectory(), 'project');
    const env = { cacheDirectory: join(projectDirectory, 'cache'), report() {} };
    await expect(scanSource(root, {}, env)).rejects.toThrow(message);
    expect(existsSync(projectDirectory)).toBe(false);
  });

  test('items keep their keys when a file grows or shrinks', async () => {
    const root = writeFiles(IDX_FILES);
    const writeTrainingSet = (...values: number[]) =>
      writeFiles(
        {
          'train-images-idx3-ubyte': createImages(values.length),
          'train-labels-idx1-ubyte': createLabels(...values),
        },
        root,
      );
    const initialDataset = await openDataset(root);
    const grownDataset = await openDataset(writeTrainingSet(1, 10, 2, 7), {}, initialDataset);
    expect(grownDataset.ids).toEqual([...initialDataset.ids, 'train/3']);
    expect((await grownDataset.readPixels([4]))[0][0]).toBe(18);
    expect([
      ...(await openDataset(writeTrainingSet(1, 10), {}, grownDataset)).items.missingKeys,
    ]).toEqual([2, 4]);
  });
});

describe('NumPy', () => {
  const x = encodeNpy('|u1', [2, 8, 8], createByteRange(128).fill(255, 127));
  const y = encodeNpy('<i8', [2], BigInt64Array.of(7n, 3n));

  test('reads a Keras-style NPZ as images, also after the cache is deleted', async () => {
    const members = { 'x_test.npy': x, 'x_train.npy': x, 'y_train.npy': y, 'y_test.npy': y };
    const data = await openDataset(
      join(writeFiles({ 'mnist.npz': zipSync(members) }), 'mnist.npz'),
    );
    expect(data.getLabels()).toEqual({
      'train/0': '7',
      'train/1': '3',
      'test/0': '7',
      'test/1': '3',
    });
    rmSync(data.cacheDirectory, { recursive: true });
    expect((await data.readPixels([3]))[0][1]).toBe(65);
  });

  test('reads channels-first float images and one-hot labels from NPY files', async () => {
    const planes = Float32Array.from(
      { length: 75 },
      (_, index) => [1, 0.2, 0][Math.floor(index / 25)],
    );
    const root = writeFiles({
      'X.npy': encodeNpy('<f4', [1, 3, 5, 5], planes),
      'y.npy': encodeNpy('|b1', [1, 3], Uint8Array.of(0, 0, 1)),
    });
    const data = await openDataset(join(root, 'X.npy'));
    expect(data.getLabels()).toEqual({ 0: '2' });
    expect((await data.readPixels())[0].slice(0, 6)).toEqual([255, 51, 0, 255, 51, 0]);
  });

  test('readNpy reads both byte orders and memory orders, and rejects object arrays', () => {
    const readValues = (...args: Parameters<typeof encodeNpy>) => [
      ...readNpy(encodeNpy(...args)).values,
    ];
    expect(readValues('>i2', [2], Uint8Array.of(1, 0, 255, 255))).toEqual([256, -1]);
    expect(readValues('<f2', [1], Uint16Array.of(0x3e00))).toEqual([1.5]);
    expect(readValues('|u1', [2, 3], createByteRange(6), true)).toEqual([0, 2, 4, 1, 3, 5]);
    expect(readValues('<U2', [2], Uint32Array.of(233, 0, 97, 98))).toEqual(['é', 'ab']);
    expect(() => readValues('|O', [1], createByteRange(8))).toThrow(/Python objects/);
    expect(() => readValues('<f8', [2], createByteRange(8))).toThrow(/cut off/);
  });
});

describe('a table of pixels', () => {
  const createRow = (firstPixel: number) =>
    Array.from({ length: 784 }, (_, index) => (index ? index % 256 : firstPixel));
  const header = ['label', ...createRow(0).map((_, index) => `pixel${index}`)].join();
  const body = `5,${createRow(0)}\n0,${createRow(200)}\n5,${createRow(9)}\n`;

  test.each([`${header}\n${body}`, body])('opens as images (%#)', async (text) => {
    const path = join(writeFiles({ 'digits.csv': text }), 'digits.csv');
    const data = await openDataset(path);
    expect(data.getLabels()).toEqual({ 1: '5', 2: '0', 3: '5' });
    expect(data.manifest.source.imageSize).toEqual({ width: 28, height: 28 });
    rmSync(data.cacheDirectory, { recursive: true });
    expect(await data.readPixels([1])).toEqual([createRow(200)]);
    expect((await openDataset(path, { layout: 'table' })).manifest.source.mediaType).toBe('rows');
  });

  test('merges an unlabeled test file with its training file', async () => {
    const testCsv = `${header.slice(6)}\n${createRow(1)}\n`;
    const data = await openDataset(
      writeFiles({ 'train.csv': `${header}\n${body}`, 'test.csv': testCsv }),
    );
    expect(data.getLabels()).toEqual({
      'train/1': '5',
      'train/2': '0',
      'train/3': '5',
      'test/1': null,
    });
  });

  test('rejects a truncated row', async () => {
    const root = writeFiles({ 'digits.csv': `${header}\n${body.slice(0, -20)}` });
    await expect(openDataset(root)).rejects.toThrow(/digits.csv: row 4 has no number in pixel7/);
  });
});
