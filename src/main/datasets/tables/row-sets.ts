import { digestCells, computeByteDigest } from '@core/data/digests';
import type { TableColumn } from '@core/data/dataset-reader';
import { toDataView } from '@core/math/matrix/matrix';
import { parseNumber, normalizeCategory, normalizeName } from '@core/formats/tables/cells';
import { gatherValues, range } from '@core/math/matrix/indices';
import { isSplitName } from '../detection/field-names';
import type { ComparableColumn, RowSet } from './details';
import { isRowCounter } from './table-roles';

/** A table's columns and their detected roles. */
export interface TableSchema {
  columns: TableColumn[];
  nonFeatureColumns: string[];
  label: string | null;
  id: string | undefined;
  /** Whether the user named the id column, which is then never taken for a counter. */
  isIdExplicit: boolean;
}

const COUNTER_NAME = /^(idx|index|row(no|num|number|id)?|#|(unnamed|level)\d+)$/;
const GENERIC_NAME = /^(id|no|nr|column\d+)$/;
/** The maximum mean gap between the values of a row counter in a filtered table. */
const MAX_COUNTER_STRIDE = 10;

/** Encodes the rows at `keys` for comparison. `ids` has one entry per key. */
export function createRowSet(schema: TableSchema, keys: Int32Array, ids: string[]): RowSet {
  const columns = schema.columns.map((column) => {
    const values = gatherCells(encodeCells(column), keys);
    return { name: column.name, role: detectRole(column.name, values, schema), values };
  });
  return { keys, ids, columns };
}

export function selectRows({ keys, ids, columns }: RowSet, rows: Int32Array): RowSet {
  return {
    keys: gatherValues(keys, rows),
    ids: Array.from(rows, (row) => ids[row]),
    columns: columns.map((column) => ({ ...column, values: gatherCells(column.values, rows) })),
  };
}

/** Joins the sets that have the same columns, so that their number does not grow with each rescan. */
export function mergeRowSets(sets: RowSet[]): RowSet[] {
  const setsBySchema = Map.groupBy(
    sets.filter(({ keys }) => keys.length > 0),
    ({ columns }) => JSON.stringify(columns.map(({ name, role }) => [name, role])),
  );
  return [...setsBySchema.values()].flatMap((compatibleSets) => {
    // A column without a name may have held other data in each set.
    if (compatibleSets[0].columns.some((column) => isUnnamed(column) && column.role === 'content'))
      return compatibleSets;
    return {
      keys: Int32Array.from(compatibleSets.flatMap(({ keys }) => [...keys])),
      ids: compatibleSets.flatMap(({ ids }) => ids),
      columns: compatibleSets[0].columns.map((column, index) => ({
        ...column,
        values: Float64Array.from(
          compatibleSets.flatMap(({ columns }) => [...columns[index].values]),
        ),
      })),
    };
  });
}

export function isUnnamed({ name }: ComparableColumn): boolean {
  return /^column\d+$/.test(name);
}

/** Returns one digest per row of the values in `columns`. */
export function digestColumns(columns: Float64Array[], rowCount: number): Float64Array {
  const tableColumns = columns.map((numbers) => ({ name: '', kind: 'number' as const, numbers }));
  return digestCells({ kind: 'table', fingerprint: '', columns: tableColumns }, range(rowCount));
}

export function digestText(text: string): number {
  const bytes = Buffer.from(text);
  return computeByteDigest(toDataView(bytes), 0, bytes.length);
}

/**
 * Encodes each cell as a number that is independent of the other rows, unlike a column's type,
 * codes and canonical spelling.
 */
export function encodeCells(column: TableColumn, encodeText = encodeCategory): Float64Array {
  if (column.kind === 'number') return column.numbers;
  const encodedCategories = column.column.categories.map(encodeText);
  return new Float64Array(column.column.codes).map((code) => encodedCategories[code]);
}

function encodeCategory(text: string): number {
  const number = parseNumber(text);
  return Number.isNaN(number) ? digestText(normalizeCategory(text)) : number;
}

function gatherCells(values: Float64Array, rows: Int32Array): Float64Array {
  return new Float64Array(rows).map((row) => values[row]);
}

function detectRole(
  name: string,
  values: Float64Array,
  { nonFeatureColumns, label, id, isIdExplicit }: TableSchema,
): ComparableColumn['role'] {
  const normalizedName = normalizeName(name);
  if (name === id && isIdExplicit) return 'id';
  if (
    normalizedName === normalizeName(label ?? '') ||
    (nonFeatureColumns.includes(name) && isSplitName(name))
  ) {
    return 'annotation';
  }
  const isNonNegativeInteger = values.every((value) => Number.isInteger(value) && value >= 0);
  if (!nonFeatureColumns.includes(name)) {
    // In a short table, id detection by value is disabled, so check the name too.
    const hasCounterName =
      COUNTER_NAME.test(normalizedName) || /^(n|no|nr|num|number|sno|serial)$/.test(normalizedName);
    return isNonNegativeInteger && hasCounterName && isRowCounter(values) ? 'counter' : 'content';
  }
  const isDense =
    isNonNegativeInteger && values.every((value) => value <= MAX_COUNTER_STRIDE * values.length);
  const isPandasIndex = normalizedName === 'column1' && values.some((value) => value < 1000);
  if (isNonNegativeInteger && (COUNTER_NAME.test(normalizedName) || isPandasIndex))
    return 'counter';
  // A subject id repeats, and distinguishes one subject's rows from another's.
  if (new Set(values).size < values.length) {
    return isDense && GENERIC_NAME.test(normalizedName) ? 'counter' : 'content';
  }
  return isDense ? 'counter' : 'id';
}
