import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { detectDecimalMark, parseNumber, parseNumbers } from '@core/formats/tables/cells';
import { writeCsv } from '@core/formats/tables/csv-writer';
import { findColumn, readDelimited } from '@core/formats/tables/delimited';

const parseTable = (text: string | Buffer) => readDelimited(Buffer.from(text));
const CLEAN_CSV = 'id,size,label\na,1.5,cat\nb,2.25,dog\nc,-3,cat\n';

describe('readDelimited returns the same table for each format variant', () => {
  const semicolonCsv = CLEAN_CSV.replaceAll(',', ';').replaceAll('.', ',');
  test.each<[string, string | Buffer]>([
    ['clean', CLEAN_CSV],
    ['semicolons and decimal commas', semicolonCsv],
    ['a sep= line', `sep=;\n${semicolonCsv}`],
    ['tabs', CLEAN_CSV.replaceAll(',', '\t')],
    ['pipes', CLEAN_CSV.replaceAll(',', '|')],
    ['a byte order mark', `\ufeff${CLEAN_CSV}`],
    ['CRLF', CLEAN_CSV.replaceAll('\n', '\r\n')],
    ['mixed line ends', CLEAN_CSV.replace('\n', '\r\n').replace('cat\n', 'cat\r')],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN_CSV}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN_CSV}`, 'utf16le').swap16()],
    ['title rows', `My pets\nExported by hand, 2024\n\n${CLEAN_CSV}`],
    ['padded title rows', `My pets,,\n,,\n${CLEAN_CSV}`],
    ['a row of units', CLEAN_CSV.replace('\n', '\n,cm,\n')],
    ['dashes for units', CLEAN_CSV.replace('\n', '\n,-,\n')],
    ['a Markdown fence', `\`\`\`csv\n${CLEAN_CSV}\`\`\`\n`],
    ['full-width digits', CLEAN_CSV.replace('2.25', '２.２５')],
    ['blank rows', CLEAN_CSV.replaceAll('\n', '\n\n,,\n')],
    ['stray spaces', CLEAN_CSV.replaceAll(',', ' , ')],
    ['spaces before quotes', CLEAN_CSV.replace(/,(\w+)\n/g, ', "$1"\n')],
    ['capital headers', CLEAN_CSV.replace('id,size,label', 'ID,Size,LABEL')],
    ['empty columns', CLEAN_CSV.replaceAll('\n', ',,\n')],
    ['a repeated header', CLEAN_CSV.replace('c,', 'id,size,label\nc,')],
    ['a totals row and a footnote', `${CLEAN_CSV}Total,0.75,\nMade in a spreadsheet,,\n`],
  ])('%s', (_name, text) => {
    const { names, columns, delimiter } = parseTable(text);
    expect(['id', 'size', 'label'].map((name) => findColumn(names, [name]))).toEqual([0, 1, 2]);
    expect(columns).toHaveLength(3);
    expect(columns[0]).toEqual(['a', 'b', 'c']);
    expect([...parseNumbers(columns[1], detectDecimalMark(columns, delimiter))]).toEqual([
      1.5, 2.25, -3,
    ]);
    expect(columns[2]).toEqual(['cat', 'dog', 'cat']);
  });
});

test.each([
  ['1,2,a\n3,4,b\n', false],
  ['ham\tSee you\nspam\tWin now\nham\tLater\n', false],
  ['ca. 1,2,3\n4,5,6\n7,8,9\n', false],
  ['a.jpg,cat\nb.jpg,dog\n', false],
  ['a.jpg,\nb.jpg,dog\nc.jpg,cat\n', false],
  ['1.5  2 a\n 3 4.5 b\n', false],
  ['fever,cough\nyes,no\nno,no\n', true],
  ['id,p0,p1\na,error,error\nb,0.1,0.9\nc,0.2,0.8\n', true],
  ['id,0,1\n7,0.1,0.9\n8,0.6,0.4\n', true],
  [',0,1\n0,0.1,0.9\n1,0.6,0.4\n', true],
  ['"x","y"\n"1",0.5,"a"\n"2",0.7,"b"\n', true],
])('readDelimited detects whether %j has a header and keeps every row', (text, hasHeader) => {
  const table = parseTable(text);
  expect(table.hasHeader).toBe(hasHeader);
  expect(table.columns.length).toBeGreaterThan(1);
  expect(table.rowNumbers).toHaveLength(text.trim().split('\n').length - Number(hasHeader));
});

test('readDelimited treats unbalanced quotes in a TSV as literal text', () => {
  const { columns } = parseTable('ham\t"Hi there\nspam\tWin "now"\nham\tBye\n');
  expect(columns[1]).toEqual(['"Hi there', 'Win "now"', 'Bye']);
});

test.each<[string | Buffer, RegExp]>([
  ['', /empty/],
  ['id,label\n', /no rows/],
  ['<!DOCTYPE html><html>', /HTML/],
  ['id,label\na,b\nc,d,e\nf,g\n', /row 3 has 3 cells/],
  ['id,label\na,"b\nc,d\n', /row 2 .* not closed/],
  [Buffer.from('id,label\na,caf\xe9\n', 'latin1'), /not UTF-8/],
  ['id,label\na,b\0\n', /NUL/],
  ['PK\x03\x04', /workbook/],
])('readDelimited rejects %j and reports the cause', (text, expectedMessage) => {
  expect(() => parseTable(text)).toThrow(expectedMessage);
});

test('number parsing accepts spreadsheet formats and rejects an ambiguous decimal mark', () => {
  const cells = ['1,234.5', '12%', '$3', '(4)', '−5', '1e-3', '.5', '-inf', '0x10', '1.2.3', ''];
  const numbers = [1234.5, 0.12, 3, -4, -5, 0.001, 0.5, -Infinity, NaN, NaN, NaN];
  expect(cells.map((cell) => parseNumber(cell))).toEqual(numbers);
  expect(parseNumber('1.234,5 €', 'comma')).toBe(1234.5);
  expect(() => detectDecimalMark([['1,234', '12']], ';')).toThrow(/"1,234"/);
  expect(detectDecimalMark([['1,234'], ['0,5']], ';')).toBe('comma');
});

test('readDelimited parses multiline rows across chunk boundaries', () => {
  const texts = Array.from({ length: 30_000 }, (_, row) => `line one, "${row}"\n${'x'.repeat(70)}`);
  const table = parseTable(writeCsv([['id', 'text'], ...texts.map((text, row) => [row, text])]));
  expect(table.columns[1]).toEqual(texts);
  expect(table.rowNumbers.at(-1)).toBe(30_001);
});

test('writeCsv and readDelimited round-trip arbitrary cells', async () => {
  const unit = fc.constantFrom(...'ab1 ,;|\t\n"\'=+-@é');
  const cell = fc.string({ unit, minLength: 1 }).map((text) => text.trim() || 'x');
  await fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { minLength: 1 }), (rows) => {
      const { columns } = parseTable(writeCsv([['id', 'label'], ...rows]));
      expect(columns).toEqual([rows.map(([id]) => id), rows.map(([, label]) => label)]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
