import { z } from 'zod';
import { encodeCategorical, type CategoricalColumn } from '../../data/categorical-column';
import type { TableColumn, TableReader } from '../../data/dataset-reader';
import { InputError } from '../../util/errors';
import { normalizeCategory, normalizeName } from '../../formats/tables/cells';
import { gatherValues, countByCode } from '../../math/matrix/indices';
import { createMatrix, splitIntoRowBlocks } from '../../math/matrix/matrix';
import { formatNameList } from '../../util/text';
import type { FeatureGroup, FeatureExtractor } from '../step';
import {
  createArrayCodec,
  createObjectCodec,
  createUnionCodec,
  type Codec,
} from '../../util/codec';
import { createNote } from '../../util/notes';

const optionsSchema = z.object({
  words: z.coerce
    .number()
    .int()
    .min(1)
    .max(50_000)
    .default(2000)
    .describe('How many of the commonest words or categories to keep from each column'),
});

/**
 * A missing number is imputed with `fill`, and a missing category with the mode, which is
 * `terms[0]`.
 */
type Encoding = NumberEncoding | TermEncoding;

interface NumberEncoding {
  name: string;
  kind: 'number';
  fill: number;
  missingCount: number;
}

interface TermEncoding {
  name: string;
  kind: 'category' | 'text';
  terms: string[];
  missingCount: number;
}

const numberEncodingCodec = createObjectCodec<NumberEncoding>({
  name: 'name',
  kind: 'kind',
  fill: 'fill',
  missingCount: 'missing',
});
const termEncodingCodec = createObjectCodec<TermEncoding>({
  name: 'name',
  kind: 'kind',
  terms: 'terms',
  missingCount: 'missing',
});

const encodingCodec: Codec<Encoding> = createUnionCodec<Encoding>({
  number: numberEncodingCodec,
  category: termEncodingCodec,
  text: termEncodingCodec,
});

const getEncodedWidth = (encoding: Encoding): number =>
  encoding.kind === 'number' ? 1 : encoding.terms.length;

export const columns: FeatureExtractor<z.output<typeof optionsSchema>, Encoding[], TableReader> = {
  name: 'columns',
  title: 'Columns',
  summary: 'A table’s numbers as they are, its categories one-hot, and its text as words present.',
  options: optionsSchema,
  codec: createArrayCodec(encodingCodec),
  reads: 'rows',

  async fit(reader, keys, { words: maxTermCount }) {
    const encodings = reader.columns.map((column) => fitColumn(column, keys, maxTermCount));
    const usableEncodings = encodings.filter(
      (encoding) => encoding.missingCount < keys.length && getEncodedWidth(encoding),
    );
    if (usableEncodings.length > 0) return usableEncodings;
    throw new InputError(
      'The table has no column to learn from besides its label, group and ids. Add one.',
    );
  },

  async read(encodings, reader, keys) {
    const width = encodings.reduce((sum, encoding) => sum + getEncodedWidth(encoding), 0);
    const matrix = createMatrix(keys.length, width, 'floats');
    const columnByName = new Map(
      reader.columns.map((column) => [normalizeName(column.name), column]),
    );
    for (const column of reader.columns) columnByName.set(column.name, column);
    let offset = 0;
    for (const encoding of encodings) {
      const column =
        columnByName.get(encoding.name) ?? columnByName.get(normalizeName(encoding.name));
      if (!column) throw createMissingColumnError(encoding.name, reader);
      const writeCell = createWriter(encoding, column);
      for (const { start, rowCount, values } of splitIntoRowBlocks(matrix)) {
        for (let row = 0; row < rowCount; row++) {
          writeCell(keys[start + row], values as Float32Array, row * width + offset);
        }
      }
      offset += getEncodedWidth(encoding);
    }
    return matrix;
  },

  getInputColumns: (encodings) =>
    encodings.flatMap((encoding) =>
      encoding.kind === 'number'
        ? { name: encoding.name, fill: encoding.fill }
        : encoding.terms.map((term) => ({ name: `${encoding.name}=${term}`, fill: 0 })),
    ),

  // All words that are absent from a text form one feature group.
  getFeatureGroups(encodings, values) {
    let nextIndex = 0;
    return encodings.flatMap((encoding): FeatureGroup[] => {
      const { name } = encoding;
      const firstIndex = nextIndex;
      if (encoding.kind === 'number') {
        return [
          {
            name,
            featureValue: String(Number(values[firstIndex].toPrecision(7))),
            indices: [nextIndex++],
          },
        ];
      }
      const indices = encoding.terms.map(() => nextIndex++);
      const activeIndices = indices.filter((index) => values[index] > 0);
      const getTerm = (index: number): string => encoding.terms[index - firstIndex];
      if (encoding.kind === 'category') {
        return [
          { name, featureValue: activeIndices.map(getTerm).join() || 'an unseen value', indices },
        ];
      }
      return [
        ...activeIndices.map((index) => ({
          name,
          featureValue: `“${getTerm(index)}”`,
          indices: [index],
        })),
        {
          name,
          featureValue: 'words it lacks',
          indices: indices.filter((index) => values[index] === 0),
        },
      ];
    });
  },

  getNotes(encodings) {
    const imputedEncodings = encodings.filter(
      ({ kind, missingCount }) => kind !== 'text' && missingCount > 0,
    );
    if (imputedEncodings.length === 0) return [];
    const imputedCount = imputedEncodings.reduce((sum, { missingCount }) => sum + missingCount, 0);
    const names = imputedEncodings.map(({ name }) => name);
    return [createNote('imputed-cells', imputedCount, names)];
  },
};

function createMissingColumnError(name: string, reader: TableReader): InputError {
  const names = formatNameList(reader.columns.map((column) => column.name));
  return new InputError(
    `The model needs the column "${name}", but this table has ${names}. Add it.`,
  );
}

function fitColumn(column: TableColumn, keys: Int32Array, maxTermCount: number): Encoding {
  const { name } = column;
  if (column.kind === 'number') {
    const sortedValues = Float64Array.from(keys, (key) => column.numbers[key])
      .filter((number) => !Number.isNaN(number))
      .sort();
    const median =
      (sortedValues[sortedValues.length >> 1] + sortedValues[(sortedValues.length - 1) >> 1]) / 2;
    return { name, kind: 'number', fill: median, missingCount: keys.length - sortedValues.length };
  }
  const { categories, codes } = column.column;
  const counts = new Map<string, number>();
  let missingCount = keys.length;
  countByCode(gatherValues(codes, keys), categories.length).forEach((count, code) => {
    missingCount -= count;
    if (count === 0) return;
    for (const term of extractTerms(column.kind, categories[code])) {
      counts.set(term, (counts.get(term) ?? 0) + count);
    }
  });
  const topTerms = [...counts].sort((a, b) => b[1] - a[1]).slice(0, maxTermCount);
  return { name, kind: column.kind, terms: topTerms.map(([term]) => term), missingCount };
}

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
const WORD_PATTERN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{Sc}]|[\p{L}\p{M}\p{N}]+/gu;

function extractTerms(kind: 'category' | 'text', value: string): Iterable<string> {
  return kind === 'category' ? [value] : new Set(value.toLowerCase().match(WORD_PATTERN));
}

type Writer = (key: number, values: Float32Array, offset: number) => void;

/**
 * Creates the function that encodes a cell. In new data, `column` may have another kind than
 * `encoding`.
 */
function createWriter(encoding: Encoding, column: TableColumn): Writer {
  if (encoding.kind === 'number') {
    const numbers = toNumbers(column);
    return (key, values, offset) => {
      values[offset] = Number.isNaN(numbers[key]) ? encoding.fill : numbers[key];
    };
  }
  const { categories: texts, codes } = toCategorical(column);
  const findPosition = createTermFinder(encoding);
  const imputedPositions = encoding.kind === 'category' ? [0] : [];
  const positionsByTermCode = new Map<number, number[]>([[-1, imputedPositions]]);
  return (key, values, offset) => {
    let positions = positionsByTermCode.get(codes[key]);
    if (!positions) {
      const terms = [...extractTerms(encoding.kind, texts[codes[key]])];
      positionsByTermCode.set(
        codes[key],
        (positions = terms.flatMap((term) => findPosition(term) ?? [])),
      );
    }
    for (const position of positions) values[offset + position] = 1;
  };
}

/** Creates a term lookup that falls back to normalized spelling, so that `YES` matches `yes`. */
function createTermFinder({ terms }: { terms: string[] }): (term: string) => number | undefined {
  const positionByTerm = new Map(terms.map((term, position) => [term, position]));
  const positionByNormalizedTerm = new Map(
    terms.map((term, position) => [normalizeCategory(term), position] as const).reverse(),
  );
  return (term) =>
    positionByTerm.get(term) ?? positionByNormalizedTerm.get(normalizeCategory(term));
}

function toNumbers(column: TableColumn): Float64Array {
  if (column.kind === 'number') return column.numbers;
  const { categories, codes } = column.column;
  const invalidValue = categories.find((value) => !Number.isFinite(Number(value)));
  if (invalidValue === undefined)
    return Float64Array.from(codes, (code) => Number(categories[code]));
  throw new InputError(
    `The model needs numbers in "${column.name}", which holds "${invalidValue}". Correct it.`,
  );
}

function toCategorical(column: TableColumn): CategoricalColumn {
  if (column.kind !== 'number') return column.column;
  return encodeCategorical(
    Array.from(column.numbers, (value) => (Number.isNaN(value) ? null : String(value))),
  );
}
