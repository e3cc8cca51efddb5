import { expect, test } from 'vitest';
import type { TableReader } from '@core/data/dataset-reader';
import { findNameDuplicates } from '@core/analysis/audit/name-duplicates';
import { findEqualRows, selectRowDuplicates } from '@core/analysis/audit/row-duplicates';
import { range } from '@core/math/matrix/indices';
import { Random } from '@core/math/random';

const OTHER_IDS = Array.from({ length: 600 }, (_, index) => `train/cat/other${index}.jpg`);

function groupNames(ids: string[]) {
  const allIds = [...ids, ...OTHER_IDS];
  return findNameDuplicates(allIds, range(allIds.length)).map((keys) =>
    keys.map((key) => allIds[key]),
  );
}

function groupRows(rows: number[][]) {
  const columns = rows[0].map((_, column) => ({
    name: `x${column}`,
    kind: 'number' as const,
    numbers: Float64Array.from(rows, (row) => row[column]),
  }));
  const reader: TableReader = { kind: 'table', fingerprint: '', columns };
  const keys = range(rows.length);
  return selectRowDuplicates(reader, keys, findEqualRows(reader, keys));
}

test.each([
  'train/cat/img7_jpg.rf.0a1b2c3d4e5f60718293a4b5c6d7e8f9.jpg',
  'valid/cat/img7_png.rf.0a1b2c3d4e5f60718293a4b5c6d7e8f9.jpg',
  'train/cat/img7 (1).jpg',
  'train/cat/img7 - Copy.jpg',
  'train/cat/img7 - Copy (2).jpg',
  'train/cat/Copy of img7.jpg',
  'train/cat/img7_aug_3.jpg',
  'train/cat/img7_rot90_flip.png',
  'train/cat/augmented/flipped_img7.jpg',
])('duplicate detection by name groups %s with img7.jpg', (id) => {
  const ids = ['train/cat/img7.jpg', id];
  expect(groupNames([...ids, 'train/cat/img70.jpg', 'train/dog/img7.jpg'])).toEqual([ids]);
});

test.each([
  ['a bulk rename', Array.from({ length: 500 }, (_, index) => `train/cat/x (${index + 1}).jpg`)],
  ['a small class after a bulk rename', ['dog/dog (1).jpg', 'dog/dog (2).jpg', 'dog/dog (3).jpg']],
  ['downloads', ['train/cat/images.jpg', 'train/cat/images (1).jpg']],
  ['one name in two splits', ['train/cat/1.jpg', 'test/cat/1.jpg']],
])('duplicate detection by name finds no group in %s', (_, ids) => {
  expect(groupNames(ids)).toEqual([]);
});

test('identical rows count as duplicates only when the columns have high cardinality', () => {
  const random = new Random(0);
  const createRows = (rowCount: number, valueCount: number) =>
    Array.from({ length: rowCount }, () => [0, 1, 2, 3].map(() => random.nextInt(valueCount)));
  const rows = createRows(150, 40);
  expect(groupRows([...rows, ...rows, ...rows])).toHaveLength(150);
  expect(groupRows(createRows(450, 3))).toEqual([]);
  expect(groupRows(createRows(450, 5))).toEqual([]);
});
