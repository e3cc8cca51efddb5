import { formatCount } from '../util/text';

export const CHANGE_KINDS = ['added', 'removed', 'moved', 'changed'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/**
 * The number of changes of each kind that a rescan found. An item can be both moved and changed.
 */
export interface ScanChanges extends Record<ChangeKind, number> {
  /** The first items of each kind. A moved item has a `previousId`. */
  items: { kind: ChangeKind; id: string; previousId?: string }[];
}

export const NO_CHANGES: ScanChanges = { added: 0, removed: 0, moved: 0, changed: 0, items: [] };

/** Formats the counts, as in "2 added, 0 removed, 59 moved, 1 changed". */
export function formatChangeCounts(changes: ScanChanges): string {
  return CHANGE_KINDS.map((kind) => `${formatCount(changes[kind])} ${kind}`).join(', ');
}

/** Returns the item's id, or "previousId → id" if it moved. */
export function formatChangedItem({ id, previousId }: ScanChanges['items'][number]): string {
  return previousId === undefined ? id : `${previousId} → ${id}`;
}
