import { detectDecimalMark, parseNumber } from '../../formats/tables/cells';
import { iterateDataRows, toTable } from '../../formats/tables/delimited';
import { detectHeader, getDefaultColumnName } from '../../formats/tables/delimited-header';
import { prepareDelimitedText, sampleRows, type Row } from '../../formats/tables/delimited-rows';
import { createTextColumn, type PredictionTable, type PredictionColumn } from './prediction-table';

/** Joins the cells of a row. It does not occur in any cell. */
const CELL_SEPARATOR = '\0';

/** A column of decimal numbers, read a batch of rows at a time. */
interface DecimalColumn {
  position: number;
  numbers: Float64Array;
}

/**
 * Parses delimited text into a table. One string per cell would exhaust the heap at 50 million
 * scores, so decimal columns are parsed while reading and their text is kept as one string per row.
 */
export function createTableFromDelimited(text: string): PredictionTable {
  const source = prepareDelimitedText(text);
  const headerInfo = detectHeader(sampleRows(source));
  const positions = [...headerInfo.names.keys()];
  const rows: Row[] = [];
  const joinedRows: string[] = [];
  let decimalColumns: DecimalColumn[] = [];
  let textPositions = positions;
  for (const batch of iterateDataRows(source, headerInfo)) {
    if (rows.length === 0) {
      // The first two are left as text, since they show where the rows end and totals begin.
      const decimalPositions = new Set(
        positions.slice(2).filter((position) => isDecimalColumn(batch, position)),
      );
      const maxRowCount = decimalPositions.size > 0 ? countLines(source.text) : 0;
      decimalColumns = [...decimalPositions].map((position) => ({
        position,
        numbers: new Float64Array(maxRowCount),
      }));
      textPositions = positions.filter((position) => !decimalPositions.has(position));
    }
    for (const column of decimalColumns) parseBatch(column, batch, rows.length);
    for (const { cells, number: rowNumber } of batch) {
      if (decimalColumns.length > 0) joinedRows.push(cells.join(CELL_SEPARATOR));
      rows.push({
        number: rowNumber,
        cells: textPositions.map((position) => cells[position] ?? ''),
      });
    }
  }

  // Columns with neither a name nor a cell are left out below, by their positions in the file.
  const names = textPositions.map(String);
  const { columns, rowNumbers } = toTable(rows, { ...headerInfo, names }, source);
  const decimalMark =
    decimalColumns.length > 0 ? 'point' : detectDecimalMark(columns, source.delimiter);
  const getCell = createCellReader(joinedRows);
  const tableColumns: PredictionColumn[] = [];
  const setColumn = (
    position: number,
    column: Pick<PredictionColumn, 'text' | 'numbers'>,
  ): void => {
    const name = headerInfo.names[position];
    tableColumns[position] = {
      ...column,
      name,
      hasName: headerInfo.header !== null && name !== getDefaultColumnName(position),
    };
  };
  textPositions.forEach((position, index) => {
    const isUsed =
      headerInfo.names[position] !== getDefaultColumnName(position) || columns[index].some(Boolean);
    if (isUsed)
      setColumn(
        position,
        createTextColumn(headerInfo.names[position], columns[index], decimalMark),
      );
  });
  for (const { position, numbers } of decimalColumns) {
    setColumn(position, {
      numbers: numbers.subarray(0, rowNumbers.length),
      text: (row) => getCell(row, position),
    });
  }
  return {
    rowCount: rowNumbers.length,
    columns: tableColumns.filter(Boolean),
    getRowNumber: (row) => rowNumbers[row],
  };
}

/** Returns whether all cells are numbers and at least one parses only with a decimal point. */
function isDecimalColumn(rows: Row[], position: number): boolean {
  const cells = rows.map((row) => row.cells[position] ?? '');
  return (
    cells.some((cell) => cell.includes('.') && Number.isNaN(parseNumber(cell, 'comma'))) &&
    cells.every((cell) => !Number.isNaN(parseNumber(cell)))
  );
}

function countLines(text: string): number {
  let lineCount = 1;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1))
    lineCount++;
  return lineCount;
}

function parseBatch({ position, numbers }: DecimalColumn, batch: Row[], firstRow: number): void {
  for (let row = 0; row < batch.length; row++) {
    numbers[firstRow + row] = parseNumber(batch[row].cells[position] ?? '');
  }
}

function createCellReader(joinedRows: string[]): (row: number, position: number) => string {
  let cachedRow = { row: -1, cells: [''] };
  return (row, position) => {
    if (cachedRow.row !== row) cachedRow = { row, cells: joinedRows[row].split(CELL_SEPARATOR) };
    return cachedRow.cells[position] ?? '';
  };
}
