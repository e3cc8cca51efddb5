/** Migration n upgrades format n to n + 1. Never edit a released migration: add another. */
export const migrations: string[] = [
  `
  -- The data set's columns are one CBOR value: a row an item would take seconds to read at a million.
  CREATE TABLE scan (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    revision INTEGER NOT NULL,
    content BLOB NOT NULL
  ) STRICT;

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL,
    folder TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
  ) STRICT;
  `,
  `
  -- Rows are only ever added. Each is an edit, as CBOR, or the undoing or redoing of an earlier one.
  CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    action TEXT NOT NULL CHECK (action IN ('edit', 'undo', 'redo')),
    edit BLOB,
    target INTEGER REFERENCES journal (id)
  ) STRICT;
  `,
  `
  -- Saved queries, and what each screen showed last.
  CREATE TABLE shelves (
    shelf TEXT NOT NULL,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (shelf, name)
  ) STRICT;
  `,
  `
  -- No table changes, but from here on each packed value starts with a checksum.
  `,
  `
  -- Scans, edits and runs also gain fields that format 4 would misread.
  -- What each edited image looked like, as CBOR, so that a re-saved copy is recognized.
  CREATE TABLE image_identities (
    item_key INTEGER PRIMARY KEY,
    content BLOB NOT NULL
  ) STRICT;
  `,
];
