/** Rows that are printed as aligned columns. */
export interface Table {
  rows: string[][];
  /** The indices of the columns that are aligned left. The others, numbers, are aligned right. */
  textColumns: number[];
}

/** Latin text and the punctuation of our own messages, in which a code unit is one terminal cell. */
const SINGLE_WIDTH_TEXT_PATTERN = /^[ -~\xc0-\u024f–→’…]*$/;

export function createTable(rows: string[][], textColumns: number[] = [0]): Table {
  return { rows, textColumns };
}

/** Returns a line for each row. Widths are in terminal cells: a CJK character or an emoji takes two. */
export async function formatTable({ rows, textColumns }: Table): Promise<string[]> {
  // Loading string-width takes tens of milliseconds, and most tables do not need it.
  const measureWidth = rows.every((row) =>
    row.every((cell) => SINGLE_WIDTH_TEXT_PATTERN.test(cell)),
  )
    ? (cell: string): number => cell.length
    : (await import('string-width')).default;
  const cellWidths = rows.map((row) => row.map((cell) => measureWidth(cell)));
  const columnWidths = rows[0].map((_, column) =>
    cellWidths.reduce((maxWidth, widths) => Math.max(maxWidth, widths[column]), 0),
  );
  return rows.map((row, rowIndex) =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat(columnWidths[column] - cellWidths[rowIndex][column]);
        return textColumns.includes(column) ? cell + padding : padding + cell;
      })
      .join('  ')
      .trimEnd(),
  );
}
