import { SPLIT_FIELD } from '@core/data/item-table';
import { findColumn, type Table } from '@core/formats/tables/delimited';

/**
 * Concatenates rows, matching columns by name. Columns that a table lacks are filled with empty
 * cells.
 */
export function concatenateTables(tables: Table[]): Table {
  if (tables.length === 1) return tables[0];
  const names: string[] = [];
  for (const table of tables) {
    names.push(...table.names.filter((name) => findColumn(names, [name]) < 0));
  }
  const getCells = (table: Table, name: string): string[] =>
    table.columns[findColumn(table.names, [name])] ?? table.rowNumbers.map(() => '');
  return {
    ...tables[0],
    names,
    columns: names.map((name) => tables.flatMap((table) => getCells(table, name))),
    rowNumbers: tables.flatMap(({ rowNumbers }) => rowNumbers),
    literal: tables.flatMap(({ literal }) => literal),
    notes: tables.flatMap(({ notes }) => notes),
  };
}

/** Returns `table` with a constant split column, unless `split` is null or the column exists. */
export function addSplitColumn(table: Table, split: string | null): Table {
  if (!split || findColumn(table.names, [SPLIT_FIELD]) >= 0) return table;
  const cells = table.rowNumbers.map(() => split);
  return { ...table, names: [...table.names, SPLIT_FIELD], columns: [...table.columns, cells] };
}
