import { expect, test } from 'vitest';
import { createTableFromDelimited } from '@core/analysis/prediction-import/delimited-table';

test('a delimited sheet over 1 MB preserves the value and text of decimals and skips the totals row', () => {
  const lines = Array.from({ length: 50_000 }, (_, row) => `${row},0.5,${row}.10,cat,0.${row},`);
  lines[49_998] = '49998,0.5,oops,cat';
  const table = createTableFromDelimited(['id,a,b,label,c,', ...lines, 'Total,1,2,,3,'].join('\n'));
  expect(table.rowCount).toBe(50_000);
  expect(table.columns.map(({ name }) => name)).toEqual(['id', 'a', 'b', 'label', 'c']);
  const getCells = (row: number) => table.columns.map(({ text }) => text(row));
  const getNumbers = (row: number) => table.columns.map(({ numbers }) => numbers?.[row]);
  expect(getCells(49_999)).toEqual(['49999', '0.5', '49999.10', 'cat', '0.49999']);
  expect(getNumbers(49_999)).toEqual([49_999, 0.5, 49_999.1, undefined, 0.49999]);
  expect(getCells(49_998)).toEqual(['49998', '0.5', 'oops', 'cat', '']);
  expect(getNumbers(49_998)).toEqual([49_998, 0.5, NaN, undefined, NaN]);
});
