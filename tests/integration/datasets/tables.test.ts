import { join } from 'node:path';
import { expect, test } from 'vitest';
import { columns } from '@core/features/extractors/columns';
import { getRow } from '@core/math/matrix/matrix';
import { getRowCells } from '@main/datasets/items';
import { createCli } from '../../helpers/cli';
import { createTestContext } from '../../helpers/context';
import { requireReferenceData } from '../../helpers/files';
import { openDataset, writeFiles } from '../../helpers/datasets';

const writeTable = (text: string | Buffer, root?: string) =>
  join(writeFiles({ 't.csv': text }, root), 't.csv');
const formatCsv = (header: string, count: number, formatRow: (index: number) => string) =>
  [header, ...Array.from({ length: count }, (_, index) => formatRow(index))].join('\n');

async function listFeatureNames(
  data: Awaited<ReturnType<typeof openDataset>>,
  label = data.items.labelField!,
) {
  return (await data.openTable(label)).columns.map(({ name }) => name);
}

test.for([
  ['iris.data', 150, 3, 4, '1'],
  ['Iris.csv', 150, 3, 4, '1'],
  ['wine.data', 178, 3, 13, '1'],
  ['wdbc.data', 569, 2, 30, '842302'],
  ['wdbc-with-header.csv', 569, 2, 30, '842302'],
] as const)(
  '%s has the published row, class and feature counts',
  async ([name, ...expected], context) => {
    const data = await openDataset(requireReferenceData(context, `tables/${name}`));
    const { count, labels } = data.items;
    expect([
      count,
      labels.categories.length,
      (await listFeatureNames(data)).length,
      data.ids[0],
    ]).toEqual(expected);
  },
);

test('run excludes a table’s label and id columns from the features', async (context) => {
  const args = ['--features', 'columns', '--model', 'logistic', '--split', 'loo'];
  const run = await createCli().runJson(
    'run',
    requireReferenceData(context, 'tables/Iris.csv'),
    ...args,
  );
  expect(Math.round(run.accuracy * 150)).toBe(145);
});

test('the Iris sample exposes its classes and row cells', async () => {
  const { manifest, items } = await openDataset('sample:iris');
  expect(items.labels.categories).toEqual(['setosa', 'versicolor', 'virginica']);
  expect(getRowCells(manifest, 0)!.map(({ value }) => value)).toEqual([
    '5.1',
    '3.5',
    '1.4',
    '0.2',
    'setosa',
  ]);
});

test('id, group, split and duplicate label columns are excluded from the features', async () => {
  const header = ',patient,x,y,Set,target,target_name';
  const formatRow = (index: number) =>
    `${index},p${index >> 1},${index % 7},${index % 3},${index < 20 ? 'Training' : 'Test'},${index % 2}.0,${'ab'[index % 2]}`;
  const data = await openDataset(writeTable(formatCsv(header, 30, formatRow)));
  expect(data.items).toMatchObject({ labelField: 'target', groupField: 'patient' });
  expect(data.items.labels.categories).toEqual(['0', '1']);
  expect(data.items.fields.get('split')!.categories).toEqual(['test', 'train']);
  expect(await listFeatureNames(data)).toEqual(['x', 'y']);
});

test('any yes/no column can be the label, and the default one is then a feature', async () => {
  const formatBit = (bit: number) => (bit ? 'yes' : 'no');
  const data = await openDataset(
    writeTable(
      formatCsv('fever,cough,flu', 8, (index) =>
        [index & 1, index & 2, index & 4].map(formatBit).join(),
      ),
    ),
  );
  expect(data.items.labelField).toBe('flu');
  expect([...data.items.fields.keys()]).toEqual(['fever', 'cough', 'flu']);
  expect(await listFeatureNames(data, 'fever')).toEqual(['cough', 'flu']);
});

test('missing cells are counted and imputed from the training rows only', async () => {
  const data = await openDataset(
    writeTable(
      'size,color,message,label\n1,red,Win cash,a\n3,red,win cash now,b\n8,blue,see you,a\nNA,?,WIN more,\n1000,green,,b\n',
    ),
  );
  expect(data.getLabels()[4]).toBeNull();
  expect(data.notes).toMatch(/3 cells are missing/);
  const [reader, context] = [await data.openTable('label'), createTestContext()];
  const fittedStep = await columns.fit(reader, Int32Array.of(0, 1, 2), { words: 2 }, context);
  const matrix = await columns.read(fittedStep, reader, Int32Array.of(2, 3, 4), context);
  // Size; red and blue; "win" and "cash".
  expect([0, 1, 2].map((row) => [...getRow(matrix, row)])).toEqual([
    [8, 0, 1, 0, 0],
    [3, 1, 0, 1, 0],
    [1000, 0, 0, 0, 0],
  ]);

  const newReader = await (
    await openDataset(writeTable('Message,Color,Size\nwin,blue,2\n'))
  ).openTable();
  const newMatrix = await columns.read(fittedStep, newReader, Int32Array.of(0), context);
  expect([...getRow(newMatrix, 0)]).toEqual([2, 0, 1, 1, 0]);
  const missingColumnRead = columns.read(
    fittedStep,
    await data.openTable('size'),
    Int32Array.of(0),
    context,
  );
  await expect(missingColumnRead).rejects.toThrow(/needs the column "size"/);
});

test('an invalid cell in a numeric column is reported, and the column stays numeric', async () => {
  const data = await openDataset(
    writeTable(
      formatCsv('size,label', 30, (index) => `${index === 4 ? '4.5x' : index + 0.5},${index % 2}`),
    ),
  );
  expect((await data.openTable('label')).columns[0].kind).toBe('number');
  expect(data.notes).toMatch(/"4.5x" in row 6/);
});

test('categories that differ only in letter case are merged, except short codes', async () => {
  const data = await openDataset(writeTable('gene,label\nAa,yes\naa,Yes\nAA,yes\naa,no\n'));
  expect(data.items.labels.categories).toEqual(['no', 'yes']);
  expect(data.items.fields.get('gene')!.categories).toHaveLength(3);
  expect(data.notes).toMatch(/"Yes" joined/);
});

test('an ambiguous decimal separator or encoding requires an import option, which is then applied', async () => {
  const ambiguousFile = writeTable('size;label\n1,234;a\n2,500;b\n');
  await expect(openDataset(ambiguousFile)).rejects.toMatchObject({ option: 'decimal' });
  expect(
    getRowCells((await openDataset(ambiguousFile, { decimal: 'comma' })).manifest, 0)![0].value,
  ).toBe('1.234');
  const legacyFile = writeTable(Buffer.from('size,label\n1,café\n2,\x80\x92\n', 'latin1'));
  await expect(openDataset(legacyFile)).rejects.toMatchObject({ option: 'encoding' });
  expect((await openDataset(legacyFile, { encoding: 'windows-1252' })).getLabels()).toEqual({
    1: 'café',
    2: '€’',
  });
});

test('train.csv and test.csv are merged into one table with splits', async () => {
  const files = { 'train.csv': 'size,label\n1.5,a\n2.5,b\n', 'test.csv': 'Label,Size\nb,3.5\n' };
  const data = await openDataset(writeFiles(files));
  expect(data.getLabels()).toEqual({ 'train/1': 'a', 'train/2': 'b', 'test/1': 'b' });
  expect(await listFeatureNames(data)).toEqual(['size']);
});

test('rows keep their keys when rows are reordered, removed or added', async () => {
  const path = writeTable('size,label\n1.5,a\n2.5,b\n3.5,a\n');
  const initialDataset = await openDataset(path);
  const rescannedDataset = await openDataset(
    writeTable('size,label\n3.5,b\n1.5,a\n9.5,b\n', join(path, '..')),
    {},
    initialDataset,
  );
  expect(rescannedDataset.ids).toEqual(['2', '1', '3']);
  expect([...rescannedDataset.items.missingKeys]).toEqual([1]);
  expect([0, 2, 3].map((key) => getRowCells(rescannedDataset.manifest, key)![0].value)).toEqual([
    '1.5',
    '3.5',
    '9.5',
  ]);
});

test('a table with too many classes or columns is rejected', async () => {
  const manyClassesFile = writeTable(formatCsv('size,label', 10_001, (index) => `0.5,${index}x`));
  await expect(openDataset(manyClassesFile, { label: 'label', id: 'none' })).rejects.toThrow(
    /limit is 10,000/,
  );
  await expect(openDataset(writeTable(`${'1,'.repeat(100_000)}1\n`))).rejects.toThrow(
    /100,001 columns/,
  );
});
