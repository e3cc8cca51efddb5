import { z } from 'zod';
import { CHANGES } from '../metrics/comparison';
import { BINARY_OUTCOMES } from '../metrics/binary-confusion';
import type { ScoredPredictions } from '../data/predictions';

const indexSchema = z.int().nonnegative();

/** Describes the items that one of a run's metrics counts, without listing their keys. */
export const runSubsetSchema = z.discriminatedUnion('kind', [
  /** One class against the rest, at a threshold or as the run predicted. */
  z.object({
    kind: z.literal('decisions'),
    class: indexSchema,
    among: z.array(z.enum(BINARY_OUTCOMES)),
    threshold: z.number().nullable(),
    /** Restricts the subset to the held-out half, on which the threshold search reports. */
    heldOut: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('fold'), fold: indexSchema }),
  z.object({ kind: z.literal('confidence'), bin: indexSchema }),
  z.object({ kind: z.literal('outsideTop'), k: indexSchema }),
  z.object({
    kind: z.literal('slice'),
    dimension: z.string(),
    values: z.array(z.string().nullable()),
  }),
  z.object({ kind: z.literal('change'), before: z.int(), among: z.array(z.enum(CHANGES)) }),
  /** Items that entered or left a cell, row or column of a comparison's matrix. */
  z.object({
    kind: z.literal('moved'),
    before: z.int(),
    label: indexSchema.nullable(),
    predicted: indexSchema.nullable(),
  }),
  z.object({ kind: z.literal('alwaysWrong'), runs: z.array(z.int()) }),
]);

export type RunSubsetFilter = z.output<typeof runSubsetSchema>;

/** Creates a predicate for whether a row of `run` belongs to a subset. */
export type RunSubsetPredicateFactory = (
  subset: RunSubsetFilter,
  run: ScoredPredictions,
) => (row: number) => boolean;
