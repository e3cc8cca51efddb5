import type { Codec } from './codec';
import { NOTE_FORMATTERS } from './note-formatters';

type Formatters = typeof NOTE_FORMATTERS;

/** A note or warning of a run or an audit. It is stored without text, so that old runs get new wording. */
export interface Note {
  code: keyof Formatters;
  /** The arguments of the code's formatter. */
  values: unknown[];
}

export function createNote<Code extends keyof Formatters>(
  code: Code,
  ...values: Parameters<Formatters[Code]>
): Note {
  return { code, values };
}

export function formatNote({ code, values }: Note): string {
  return (NOTE_FORMATTERS[code] as (...values: unknown[]) => string)(...values);
}

/** Returns the first of each set of equal notes, in order. */
export function deduplicateNotes(notes: Note[]): Note[] {
  return [...new Map(notes.map((note) => [formatNote(note), note])).values()];
}

/** Stores a note as `[code, ...values]`, and a `text` note, as all of format 4 are, as a string. */
export const notesCodec: Codec<Note[]> = {
  encode: (notes) =>
    notes.map(({ code, values }) => (code === 'text' ? values[0] : [code, ...values])),
  decode: (stored) =>
    (stored as (string | [Note['code'], ...unknown[]])[]).map((note) =>
      typeof note === 'string'
        ? createNote('text', note)
        : { code: note[0], values: note.slice(1) },
    ),
};
