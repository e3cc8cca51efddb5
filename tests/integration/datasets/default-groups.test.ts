import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createCli } from '../../helpers/cli';
import { requireReferenceData } from '../../helpers/files';
import { createImageFiles, openDataset, writeFiles } from '../../helpers/datasets';

type Layout = (label: string, subject: number, imageIndex: number) => string;

const padNumber = (value: number, width: number) => String(value).padStart(width, '0');
const formatAsLetters = (value: number) =>
  [...padNumber(value, 2)].map((digit) => 'bcdfghjklm'[+digit]).join('a');
/** A class for each of 40 subjects, drawn at random. */
const RANDOM_CLASSES = 'abbabaaabbbababbaabaabbbabaababbaaabbbaa';

function listNames(layout: Layout, subjectCount = 20, imagesPerSubject = 6) {
  return Array.from({ length: subjectCount * imagesPerSubject }, (_, index) => {
    const subject = Math.floor(index / imagesPerSubject);
    return layout(RANDOM_CLASSES[subject], subject + 1, (index % imagesPerSubject) + 1);
  });
}

const openNames = (names: string[]) => openDataset(writeFiles(createImageFiles(names)));

describe('group detection selects a repeating subject id', () => {
  test.each<[string, Layout]>([
    ['class/k7/1', (label, subject, imageIndex) => `${label}/k${subject}/${imageIndex}`],
    ['class/7/1', (label, subject, imageIndex) => `${label}/${subject}/${imageIndex}`],
    [
      'class/name/1',
      (label, subject, imageIndex) => `${label}/${formatAsLetters(subject)}/${imageIndex}`,
    ],
    [
      'class/site/k7/1',
      (label, subject, imageIndex) => `${label}/s${subject % 2}/k${subject}/${imageIndex}`,
    ],
    [
      'class/007_1',
      (label, subject, imageIndex) => `${label}/${padNumber(subject, 3)}_${imageIndex}`,
    ],
    [
      'class/1_007',
      (label, subject, imageIndex) => `${label}/${imageIndex}_${padNumber(subject, 3)}`,
    ],
    [
      'class/s3_07',
      (label, subject, imageIndex) => `${label}/s${subject}_${padNumber(imageIndex, 2)}`,
    ],
    ['class/s3img7', (label, subject, imageIndex) => `${label}/s${subject}img${imageIndex}`],
    [
      'class/007a',
      (label, subject, imageIndex) => `${label}/${padNumber(subject, 3)}${'-abcdef'[imageIndex]}`,
    ],
    ['class/face_7_1', (label, subject, imageIndex) => `${label}/face_${subject}_${imageIndex}`],
    ['class/k7 (1)', (label, subject, imageIndex) => `${label}/k${subject} (${imageIndex})`],
    [
      'class/name_1',
      (label, subject, imageIndex) => `${label}/${formatAsLetters(subject)}_${imageIndex}`,
    ],
    [
      'class/patient12-left',
      (label, subject, imageIndex) => `${label}/patient${subject}-${formatAsLetters(imageIndex)}`,
    ],
    ['class/date_k7', (label, subject, imageIndex) => `${label}/2023050${imageIndex}_k${subject}`],
    ['class/k7_date', (label, subject, imageIndex) => `${label}/k${subject}_2023050${imageIndex}`],
    [
      'a subject in each class',
      (_, subject, imageIndex) => `${'ab'[imageIndex % 2]}/s${subject}_${imageIndex}`,
    ],
  ])('in %s', async (_name, layout) => {
    const names = listNames(layout).map((name) => `${name}.png`);
    const data = await openNames(names);
    expect(data.items.groupField).not.toBeNull();
    const groups = data.getField(data.items.groupField!);
    const firstImageGroups = names.map((_, index) => groups[names[index - (index % 6)]]);
    expect(names.map((name) => groups[name])).toEqual(firstImageGroups);
    expect(new Set(firstImageGroups).size).toBe(20);
  });

  test.each<[string, (subject: number) => string]>([
    ['customer_id', String],
    ['donor', String],
    ['face', (subject) => `k${subject}`],
    ['who', formatAsLetters],
  ])('in the column %s', async (name, formatSubject) => {
    const rows = listNames(
      (label, id, imageIndex) => `${id + imageIndex / 8},${formatSubject(id)},${label}`,
    );
    const root = writeFiles({ 'rows.csv': [`size,${name},label`, ...rows].join('\n') });
    expect((await openDataset(root)).items.groupField).toBe(name);
    expect((await openDataset(root, { group: 'none' })).items.groupField).toBeNull();
  });

  test('in the prefix of a row id', async () => {
    const rows = listNames(
      (label, subject, imageIndex) => `R01_S${subject}_${imageIndex},${imageIndex / 8},${label}`,
    );
    const { items } = await openDataset(
      writeFiles({ 'rows.csv': ['name,x,label', ...rows].join('\n') }),
    );
    expect(items.fields.get(items.groupField!)?.categories).toHaveLength(20);
  });
});

describe('group detection selects no field', () => {
  const getSerial = (subject: number, imageIndex: number) => 6 * subject + imageIndex;
  test.each<[string, Layout]>([
    [
      'IMG_0001',
      (label, subject, imageIndex) =>
        `${label}/IMG_${padNumber(getSerial(subject, imageIndex), 4)}`,
    ],
    ['cat.12', (label, subject, imageIndex) => `${label}x.${getSerial(subject, imageIndex)}`],
    [
      'glass115',
      (label, subject, imageIndex) => `${label}/${label}${getSerial(subject, imageIndex)}`,
    ],
    [
      'a breed',
      (label, id, imageIndex) => `${label}/${formatAsLetters(id)}_${getSerial(id, 7 * imageIndex)}`,
    ],
    ['a counter in each class', (_, subject, imageIndex) => `c${imageIndex}/${subject}`],
    ['a counter with a suffix', (_, subject, imageIndex) => `c${imageIndex}/${subject}_100`],
    [
      'dates',
      (label, subject, imageIndex) =>
        `${label}/IMG_202305${padNumber(subject, 2)}_10150${imageIndex}`,
    ],
    [
      'dates with hyphens',
      (label, id, imageIndex) => `${label}/2023-05-${padNumber(id, 2)} 10.15.0${imageIndex}`,
    ],
    [
      'short dates',
      (label, subject, imageIndex) => `${label}/2305${padNumber(subject, 2)}_${imageIndex}`,
    ],
    [
      'date directories',
      (label, subject, imageIndex) => `${label}/2023-05-${padNumber(subject, 2)}/${imageIndex}`,
    ],
    [
      'cameras',
      (label, subject, imageIndex) => `${label}/cam${imageIndex}_${getSerial(subject, imageIndex)}`,
    ],
    [
      'three prefixes',
      (label, id, imageIndex) => `${label}/10${id % 3}_${getSerial(id, imageIndex)}`,
    ],
    ['a subject as the class', (_, subject, imageIndex) => `s${subject}/${imageIndex}`],
    ['a subject as the class, in names too', (_, id, imageIndex) => `s${id}/s${id}_${imageIndex}`],
    [
      'a subject as the class, in names alone',
      (_, subject, imageIndex) => `s${subject}_${imageIndex}`,
    ],
    [
      'one subdirectory a class',
      (_, subject, imageIndex) => `c${subject}/k${subject}/${imageIndex}`,
    ],
  ])('in %s', async (_name, layout) => {
    const { items } = await openNames(listNames(layout).map((name) => `${name}.png`));
    expect(items.labels.categories.length).toBeGreaterThan(1);
    expect(items.groupField).toBeNull();
  });

  test('in a categorical feature or an id column that encodes the label', async () => {
    const rows = listNames(
      (_, id, imageIndex) =>
        `${formatAsLetters(id)},${imageIndex},${id / 8},${formatAsLetters(imageIndex)}`,
    );
    const root = writeFiles({ 'rows.csv': ['city,type_id,x,label', ...rows].join('\n') });
    expect((await openDataset(root)).items).toMatchObject({
      labelField: 'label',
      groupField: null,
    });
  });

  test.for(['photos/pets', 'faces/orl'])('in %s', async (path, context) => {
    expect((await openDataset(requireReferenceData(context, path))).items.groupField).toBeNull();
  });
});

test.for<[string, string, Layout]>([
  ['class/k7/1', 'subfolder', (label, subject, imageIndex) => `${label}/k${subject}/${imageIndex}`],
  [
    'class/007_1',
    'subject',
    (label, subject, imageIndex) => `${label}/${padNumber(subject, 3)}_${imageIndex}`,
  ],
])(
  'run scores at chance level on random per-subject classes in the layout %s',
  async ([, field, layout], context) => {
    const facesDirectory = requireReferenceData(context, 'faces/orl');
    const sources = listNames(
      (_, subject, imageIndex) => join(facesDirectory, `s${subject}/${imageIndex}.pgm`),
      40,
      5,
    );
    const files = listNames(layout, 40, 5).map((name, index) => [
      `${name}.pgm`,
      readFileSync(sources[index]),
    ]);
    const [cli, data] = [createCli(), writeFiles(Object.fromEntries(files))];
    const options = ['--features', 'pixels', '--model', 'knn'];
    const groupedRun = await cli.runJson('run', data, ...options);
    expect(JSON.stringify(groupedRun)).toContain(`each ${field} kept whole`);
    expect(Math.abs(groupedRun.accuracy - 0.5)).toBeLessThan(0.16);
    expect(
      (await cli.runJson('run', data, ...options, '--group', 'none')).accuracy,
    ).toBeGreaterThan(0.7);
  },
);
