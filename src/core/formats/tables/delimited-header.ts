import { InputError } from '../../util/errors';
import { isMissing, isMissingNumber, isNumber, normalizeName } from './cells';
import { findMode, type Row } from './delimited-rows';
import { assertWithinLimit } from '../limits';

export interface TableHeader {
  /** Unique column names. An unnamed column gets a 1-based default, such as `column3`. */
  names: string[];
  /** Cells of the header row, or null if there is none. */
  header: string[] | null;
  /** Number of title and unit rows before the data. */
  titleRowCount: number;
  /** 1-based row number of the first data row. */
  firstRow: number;
}

const HEADER_NAME_PATTERN =
  /^(id|index|(file|image|img)?(name|path|id)?|label|class|target|category|text|split|pred\w*|score|prob\w*)$/;

/**
 * Detects the column names and the first data row from a table's first rows.
 * @param hasHeader Overrides the detection of a header row.
 */
export function detectHeader(sample: Row[], hasHeader?: boolean): TableHeader {
  if (sample.length === 0) throw new InputError('it contains no rows');
  const columnCount = findMode(sample.map(({ cells }) => cells.length));
  assertWithinLimit('columns', columnCount);
  const titleRowCount = countTitleRows(sample, columnCount);
  const [leadingRow, ...followingRows] = sample.slice(titleRowCount);
  const hasHeaderRow = hasHeader ?? isHeaderRow(leadingRow.cells, followingRows);
  const header = hasHeaderRow ? leadingRow.cells : null;
  // R omits the header cell of its row names column.
  const hasRowNames =
    hasHeaderRow &&
    header?.length === columnCount - 1 &&
    followingRows.every((row) => row.cells.at(-1));
  const headerNames = hasRowNames ? ['', ...leadingRow.cells] : (header ?? []);
  const names = createUniqueNames(headerNames, Math.max(columnCount, leadingRow.cells.length));
  const hasUnitRow =
    hasHeaderRow &&
    followingRows.length > 1 &&
    isUnitRow(followingRows[0].cells, followingRows.slice(1));
  const firstRowNumber = hasHeaderRow
    ? (hasUnitRow ? followingRows[0] : leadingRow).number + 1
    : leadingRow.number;
  return {
    names,
    header,
    titleRowCount: titleRowCount + Number(hasUnitRow),
    firstRow: firstRowNumber,
  };
}

/**
 * Returns whether `cells` are units such as `cm`: text above numeric columns and empty above text
 * columns.
 */
function isUnitRow(cells: string[], followingRows: Row[]): boolean {
  return (
    cells.every((cell, column) => {
      if (cell === '' || /^[([].*[)\]]$/.test(cell)) return !isNumber(cell);
      const columnCells = getColumnCells(cells, followingRows, column).filter(
        (otherCell) => !isMissingNumber(otherCell),
      );
      return (
        !/^\d/.test(cell) &&
        !isNumber(cell) &&
        columnCells.length > 0 &&
        columnCells.every(isNumber)
      );
    }) && !cells.every(isMissing)
  );
}

const countNonEmptyCells = ({ cells }: Row): number => cells.filter(Boolean).length;

function countTitleRows(sample: Row[], columnCount: number): number {
  const typicalCellCount = findMode(sample.map(countNonEmptyCells));
  const firstFullIndex = sample.findIndex(
    (row) => countNonEmptyCells(row) >= Math.max(typicalCellCount, Math.min(2, columnCount)),
  );
  const candidate = sample[firstFullIndex]?.cells ?? [];
  if (firstFullIndex > 0 && hasHeaderEvidence(candidate, sample.slice(firstFullIndex + 1)))
    return firstFullIndex;
  const isTitle = (row: Row): boolean =>
    !row.cells.some(isNumber) &&
    (row.cells.length <= columnCount / 2 ||
      (countNonEmptyCells(row) === 1 && typicalCellCount > 2 && row.cells[0] !== ''));
  return Math.max(
    0,
    sample.findIndex((row) => !isTitle(row)),
  );
}

function isHeaderRow(cells: string[], followingRows: Row[]): boolean {
  if (hasHeaderEvidence(cells, followingRows)) return true;
  if (
    cells.some((cell) => isNumber(cell) || /\/\d+$|\.(png|jpe?g|bmp|p[gp]m|tiff?)$/i.test(cell))
  ) {
    return false;
  }
  return !cells.some(
    (cell, column) => cell && getColumnCells(cells, followingRows, column).includes(cell),
  );
}

/** Returns a column's cells, excluding rows that repeat `header`. */
function getColumnCells(header: string[], followingRows: Row[], column: number): string[] {
  return followingRows
    .filter(({ cells }) => cells.some((cell, index) => cell !== header[index]))
    .map(({ cells }) => cells[column] ?? '');
}

function hasHeaderEvidence(cells: string[], followingRows: Row[]): boolean {
  // pandas writes column indices as the header of unnamed columns.
  const numbers = cells[0] === '' ? cells.slice(1) : cells;
  if (numbers.length > 1 && numbers.every((cell, index) => cell === String(index))) {
    const lastColumnCells = getColumnCells(cells, followingRows, cells.length - 1);
    if (numbers.length > 4 || lastColumnCells.some((cell) => !/^\d+$/.test(cell))) return true;
  }
  // One malformed number in a mostly numeric row does not indicate a header.
  const numberCount = cells.filter((cell) => isNumber(cell)).length;
  return cells.some((cell, column) => {
    if (isMissingNumber(cell) || isNumber(cell)) return false;
    const columnCells = getColumnCells(cells, followingRows, column).filter(
      (otherCell) => !isMissingNumber(otherCell),
    );
    if (columnCells.includes(cell)) return false;
    if (normalizeName(cell) && HEADER_NAME_PATTERN.test(normalizeName(cell))) return true;
    if (numberCount > cells.length / 2 && /\d/.test(cell)) return false;
    return (
      columnCells.length > 0 && columnCells.filter(isNumber).length >= 0.9 * columnCells.length
    );
  });
}

function createUniqueNames(headerNames: string[], columnCount: number): string[] {
  const names = new Set<string>();
  const countByName = new Map<string, number>();
  for (let column = 0; column < columnCount; column++) {
    // NumPy writes its header as a comment.
    const name =
      headerNames[column]?.replace(/^#\s+/, '').replace(/\s+/g, ' ') ||
      getDefaultColumnName(column);
    let uniqueName = name;
    while (names.has(uniqueName)) {
      countByName.set(name, (countByName.get(name) ?? 1) + 1);
      uniqueName = `${name} (${countByName.get(name)})`;
    }
    names.add(uniqueName);
  }
  return [...names];
}

export function getDefaultColumnName(column: number): string {
  return `column${column + 1}`;
}
