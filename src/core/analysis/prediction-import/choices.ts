// Separate from the schema, so that printing the CLI help does not load Zod.
export const SCALES = [
  'probabilities',
  'percentages',
  'log-probabilities',
  'logits',
  'scores',
] as const;

/** Lexicographic order (10 before 2), or natural order (2 before 10). */
export const ORDERS = ['sorted', 'natural'] as const;
