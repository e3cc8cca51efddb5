import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyPattern } from '@core/formats/pattern';
import { getItemFilePath } from '@main/datasets/items';
import {
  createGrayPng,
  createImageFiles,
  openDataset,
  writeFiles,
  type Files,
} from '../../helpers/datasets';

const openImages = (names: string[], extraFiles: Files = {}, options = {}) =>
  openDataset(writeFiles({ ...createImageFiles(names), ...extraFiles }), options);
const generateNames = (count: number, getNames: (index: number) => string[]) =>
  Array.from({ length: count }, (_, index) => getNames(index + 1)).flat();

describe('directory layouts', () => {
  test.each<[string, Record<string, string | null>]>([
    [
      'class directories and a top-level file',
      { 'cat/1.png': 'cat', 'dog/1.png': 'dog', '2.png': null },
    ],
    ['a wrapper directory', { 'set/cat/1.png': 'cat', 'set/dog/1.png': 'dog', 'cover.png': null }],
    ['a flat directory', { '1.png': null, '2.png': null }],
    ['a wrapped flat directory', { 'export/1.png': null, 'export/2.png': null }],
    ['splits with no classes', { 'train/1.png': null, 'test/1.png': null }],
    ['splits below classes', { 'cat/train/1.png': 'cat', 'dog/test/1.png': 'dog' }],
    ['an unlabeled test directory', { 'cat/1.png': 'cat', 'dog/1.png': 'dog', 'test/1.png': null }],
    ['a class called train', { 'bus/1.png': 'bus', 'train/1.png': 'train' }],
    ['a class called photos', { 'photos/1.png': 'photos', 'sketches/1.png': 'sketches' }],
    ['unlabeled images', { 'a/1.png': 'a', 'b/1.png': 'b', 'unlabeled/1.png': null }],
    ['intermediate image directories', { 'train/a/images/1.png': 'a', 'val/images/b/1.png': 'b' }],
    [
      'names of object members',
      { '__proto__/1.png': '__proto__', 'constructor/1.png': 'constructor' },
    ],
  ])('infers labels from %s', async (_name, labels) => {
    expect((await openImages(Object.keys(labels))).getLabels()).toEqual(labels);
  });

  test('reads split directories as a field and keeps labels when a split lacks a class', async () => {
    const names = ['x/Training/a/1.png', 'x/Training/b/1.png', 'x/valid/b/1.png', 'x/test/b/1.png'];
    const data = await openImages(names);
    expect(names.map((name) => data.getField('split')[name])).toEqual([
      'train',
      'train',
      'val',
      'test',
    ]);
    expect(names.map((name) => data.getLabels()[name])).toEqual(['a', 'b', 'b', 'b']);
  });

  test('hidden files, system files, projects and link loops are ignored', async () => {
    const ignoredNames = [
      '.git/1.png',
      'a/._1.png',
      '__MACOSX/a/1.png',
      'a/Thumbs.db',
      'p/offdiag.sqlite',
      'p/1.png',
    ];
    const root = writeFiles(createImageFiles(['a/1.png', 'b/1.png', ...ignoredNames]));
    symlinkSync(root, join(root, 'a/loop'), 'junction');
    symlinkSync(join(root, 'b'), join(root, 'a/again'), 'junction');
    const { ids, manifest } = await openDataset(root);
    expect({ ids, skipped: manifest.skipped }).toEqual({
      ids: ['a/1.png', 'b/1.png'],
      skipped: [],
    });
  });

  test('reports a dangling symbolic link as skipped, with the reason', async () => {
    const root = writeFiles(createImageFiles(['a/1.png']));
    symlinkSync(join(root, 'gone'), join(root, 'a/2.png'), 'junction');
    expect((await openDataset(root)).manifest.skipped).toEqual([
      { id: 'a/2.png', reason: 'it is no longer there' },
    ]);
  });

  test('preserves special characters in names, normalized to NFC, in a read-only directory', async () => {
    const names = ['cafe\u0301/a b#%20&$(x)[0].png', "café 2/it's;ü.png"];
    const root = writeFiles(createImageFiles(names));
    chmodSync(root, 0o555);
    const data = await openDataset(root);
    chmodSync(root, 0o755);
    expect(data.ids).toEqual(names.map((name) => name.normalize()));
    expect(data.items.labels.categories).toEqual(['café', 'café 2']);
    expect([...readFileSync(getItemFilePath(data.manifest, 0)!)]).toEqual([...createGrayPng(0)]);
    expect((await data.readPixels()).map((row) => row[0])).toEqual([0, 1]);
  });
});

test('parses AR file names in any letter case, directory and image format', async () => {
  const { getField, items } = await openImages([
    'men/m-001-01.PNG',
    'women/W-001-24.bmp',
    'W-050-13.png',
  ]);
  expect(items).toMatchObject({ labelField: 'gender', groupField: 'person' });
  const names = ['gender', 'number', 'person', 'view', 'visit', 'condition'];
  const formatFields = (id: string) => names.map((name) => getField(name)[id]).join();
  expect(formatFields('men/m-001-01.PNG')).toBe('M,1,M-001,1,1,neutral');
  expect(formatFields('women/W-001-24.bmp')).toBe('W,1,W-001,24,2,scarf');
  expect(formatFields('W-050-13.png')).toBe('W,50,W-050,13,1,scarf right light');
});

describe('file names', () => {
  test.each([
    ['{label}.{number}.jpg', ['cat.12.jpg', 'cat.3.jpg', 'dog.1.jpg', 'dog.2.jpg'], ['cat', 'dog']],
    ['{label}_{number}.png', ['s3_07.png', 's3_08.png', 's12_01.png', 's12_02.png'], ['s3', 's12']],
    [
      '{label}_{number}.png',
      ['great_dane_1.png', 'great_dane_2.png', 'pug_1.png', 'pug_2.png'],
      ['great_dane', 'pug'],
    ],
  ])(
    'infers labels from the pattern %s, with a proposal to disable it',
    async (pattern, names, classes) => {
      const { manifest, items, notes } = await openImages(names);
      expect(items.labels.categories).toEqual(classes);
      expect(manifest.settings.pattern).toBe(pattern);
      expect(notes).toContain(pattern);
      expect(
        (await openImages(names, {}, manifest.suggestions[0].options)).items.labels.categories,
      ).toEqual([]);
    },
  );

  test('leaves numbered test images unlabeled when the training file names contain labels', async () => {
    const fileNames = generateNames(2, (serial) => [
      `train/cat.${serial}.jpg`,
      `train/dog.${serial}.jpg`,
      `test1/${serial}.jpg`,
    ]);
    expect((await openImages(fileNames)).getLabels()).toMatchObject({
      'train/dog.2.jpg': 'dog',
      'test1/1.jpg': null,
    });
  });

  test.each<[string, (serial: number) => string[]]>([
    ['cam1', (serial) => [`cam1_${serial}.png`, `cam2_${serial}.png`]],
    ['0', (serial) => [`0_${serial}.png`, `1_${serial}.png`]],
    ['patient1', (serial) => [`patient1_${serial}.png`, `patient2_${serial}.png`]],
    ['a', (serial) => [`a-${serial}-1.png`, `b-${serial}-1.png`]],
  ])(
    'proposes an ambiguous prefix such as %s without applying it',
    async (expectedClass, getNames) => {
      const { manifest, items } = await openImages(generateNames(3, getNames));
      expect(items.labels.categories).toEqual([]);
      const proposalDataset = await openImages(
        generateNames(3, getNames),
        {},
        manifest.suggestions[0].options,
      );
      expect(proposalDataset.items.labels.categories[0]).toBe(expectedClass);
    },
  );

  test('proposes no pattern for camera file names', async () => {
    const { manifest } = await openImages(
      generateNames(3, (serial) => [`IMG_${serial}.png`, `DSC_${serial}.png`]),
    );
    expect(manifest.suggestions).toEqual([]);
  });

  test('applyPattern supports directories and wildcards, and ignores letter case', () => {
    const fields = applyPattern('{site}/Scan-*-{side}.png', [
      'x/Oslo/scan-9-left.JPG',
      'scan-1-a.png',
    ]);
    expect([...fields]).toEqual([
      ['site', ['Oslo', null]],
      ['side', ['left', null]],
    ]);
  });

  test.each([
    ['{a}-{b}.png', /matches no file.*"x_1.png"/],
    ['{a}{b}.png', /nothing between/],
    ['{a.png', /brace/],
  ])('rejects the pattern %s', async (pattern, message) => {
    await expect(openImages(['x_1.png'], {}, { pattern })).rejects.toThrow(message);
  });
});

describe('groups', () => {
  const getClass = (serial: number) => (serial % 2 ? 'ill' : 'well');
  test.each<[string, (serial: number) => string[]]>([
    [
      'file names',
      (serial) =>
        [1, 2].map((imageIndex) => `${getClass(serial)}/patient_${serial}_${imageIndex}.png`),
    ],
    [
      'subdirectories',
      (serial) =>
        [1, 2].map((imageIndex) => `${getClass(serial)}/Subject${serial}/${imageIndex}.png`),
    ],
    [
      'directories above the classes',
      (serial) => [`10${serial}/ill/1.png`, `10${serial}/well/1.png`],
    ],
  ])('groups by subject ids in %s', async (_location, getNames) => {
    const { items } = await openImages(generateNames(6, getNames));
    expect(items.labels.categories).toEqual(['ill', 'well']);
    expect(items.fields.get(items.groupField!)!.categories).toHaveLength(6);
  });

  test.each<[string, (serial: number) => string[]]>([
    [
      'file names',
      (serial) => [1, 2].map((imageIndex) => `${getClass(serial)}/k${serial}_${imageIndex}.png`),
    ],
    [
      'subdirectories',
      (serial) => [1, 2].map((imageIndex) => `${getClass(serial)}/k${serial}/${imageIndex}.png`),
    ],
  ])('groups by other repeating ids in %s', async (_location, getNames) => {
    const { items } = await openImages(generateNames(6, getNames));
    expect(items.labels.categories).toEqual(['ill', 'well']);
    expect(items.fields.get(items.groupField!)!.categories).toHaveLength(6);
  });

  test('groups by a patient column', async () => {
    const rows = generateNames(12, (serial) => [
      `${serial}.png,${getClass(serial)},P${serial % 6}`,
    ]);
    const table = { 'meta.csv': ['image,dx,Patient ID', ...rows].join('\n') };
    const { items } = await openImages(
      generateNames(12, (serial) => [`${serial}.png`]),
      table,
    );
    expect(items).toMatchObject({ labelField: 'dx', groupField: 'Patient ID' });
  });
});

describe('a metadata table in the image directory', () => {
  const names = ['images/a.png', 'images/b.png', 'images/c.png'];
  test.each([
    'file,label\nimages/a.png,cat\nimages/b.png,dog\nimages/c.png,\n',
    'a.png,cat\nb.png,dog\n',
    'filename, cat, dog\na.png, 1, 0\nb.png, 0, 1\n',
    'Breed;ID\ncat;a\ndog;b\n',
    'path,animal\nC:\\pets\\images\\A.JPG,cat\n/home/x/images/b.png,dog\n',
  ])('joins %j to the images', async (text) => {
    const { getLabels, manifest } = await openImages(names, { 'labels.csv': text });
    expect(Object.values(getLabels())).toEqual(['cat', 'dog', null]);
    expect(manifest.skipped).toEqual([]);
  });

  test('keeps co-occurring indicator columns as separate fields', async () => {
    const { items } = await openImages(names, { 'l.csv': 'id,rust,scab\na.png,1,0\nb.png,1,1\n' });
    expect([...items.fields.keys()]).toEqual(['rust', 'scab']);
  });

  test('reports unmatched rows and rejects conflicting labels for one image', async () => {
    const unmatchedRowDataset = await openImages(names, {
      'l.csv': 'id,label\na.png,x\nz.png,y\n',
    });
    expect(unmatchedRowDataset.notes).toMatch(/1 row names no image.*"z.png"/);
    const conflictPromise = openImages(names, { 'l.csv': 'id,label\na.png,x\na.png,y\n' });
    await expect(conflictPromise).rejects.toThrow(/images\/a.png the labels "x", "y"/);
  });

  test('does not match the row of a missing file to another file of the same name', async () => {
    const table = { 'l.csv': 'id,label\nday1/a.png,x\nday2/a.png,y\n' };
    const { getField } = await openImages(['day2/a.png'], table);
    expect(getField('label')).toEqual({ 'day2/a.png': 'y' });
  });

  test('applies each split’s table only to that split’s images', async () => {
    const { getLabels } = await openImages(['train/1.png', 'test/1.png'], {
      'train.csv': 'id,label\n1.png,cat\n',
      'test.csv': 'id,label\n1.png,dog\n',
      'sample_submission.csv': 'id,label\ntest/1.png,cat\n',
    });
    expect(getLabels()).toEqual({ 'train/1.png': 'cat', 'test/1.png': 'dog' });
  });
});
