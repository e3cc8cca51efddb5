import { z } from 'zod';
import { deliverySchema, editRequestSchema } from '@core/contracts/edits';
import { desktop } from '../lib/api';
import { tryParseJson } from '../lib/stored-json';

// A restarted server has a new token, so pending edits must be transferred to a new page. On the
// same port that page reads them from localStorage; on another port, from its URL fragment.

const STORAGE_PREFIX = 'pending-edit/';
export const TRANSFER_PARAMETER = 'pendingEdits';
const SERVER_ADDRESS_PATTERN =
  /^(http:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?)\/(?:\?token=)?([\da-f]+)(?:[/#].*)?$/i;

const pendingEditSchema = z.object({
  project: z.string(),
  request: editRequestSchema,
  // Without `base` the server would apply a recovered edit without checking for conflicts.
  delivery: deliverySchema.required({ base: true }),
  /** Milliseconds since the epoch. */
  createdAt: z.number(),
});

/** An edit that the server has not acknowledged. */
export type PendingEdit = z.input<typeof pendingEditSchema>;

export function getStorageKey({ delivery }: Pick<PendingEdit, 'delivery'>): string {
  return `${STORAGE_PREFIX}${delivery.clientId}/${delivery.sequence}`;
}

/**
 * Stores `edit` in localStorage. Does nothing on the desktop, where the window survives a server
 * restart and asks for confirmation before it closes.
 */
export function storePendingEdit(edit: PendingEdit): void {
  if (desktop) return;
  try {
    localStorage.setItem(getStorageKey(edit), JSON.stringify(edit));
  } catch {
    // Quota exceeded: the edit stays in memory only, and `beforeunload` still asks for
    // confirmation.
  }
}

export function removePendingEdit(edit: Pick<PendingEdit, 'delivery'>): void {
  localStorage.removeItem(getStorageKey(edit));
}

/**
 * Returns the valid edits of `projectId` from localStorage and this page's URL, oldest first.
 *
 * @param transferredJson The value of `TRANSFER_PARAMETER` in this page's URL.
 */
export function loadPendingEdits(projectId: string, transferredJson: string | null): PendingEdit[] {
  if (desktop) return [];
  const transferredEdits = [tryParseJson(transferredJson)].flat().flatMap(parsePendingEdit);
  // A confirmation covers only the conflict that the other page showed.
  for (const { delivery } of transferredEdits) delete delivery.overwrite;
  transferredEdits.forEach(storePendingEdit);
  const storedEdits = Object.entries<string>(localStorage)
    .filter(([key]) => key.startsWith(STORAGE_PREFIX))
    .flatMap(([, json]) => parsePendingEdit(tryParseJson(json)));
  const editsByKey = new Map(
    [...storedEdits, ...transferredEdits].map((edit) => [getStorageKey(edit), edit]),
  );
  return [...editsByKey.values()]
    .filter((edit) => edit.project === projectId)
    .sort((a, b) => a.createdAt - b.createdAt || a.delivery.sequence - b.delivery.sequence);
}

/**
 * Returns the URL of a page that saves `edits`, which must not be empty.
 *
 * @param address The URL that `offdiag serve` printed.
 * @returns Null if `address` is not a loopback address with a token.
 */
export function createTransferUrl(address: string, edits: PendingEdit[]): string | null {
  const [, origin, token] = SERVER_ADDRESS_PATTERN.exec(address.trim()) ?? [];
  if (!token) return null;
  const query = new URLSearchParams({ [TRANSFER_PARAMETER]: JSON.stringify(edits) });
  return `${origin}/${token}/#/project/${edits[0].project}/label?${query}`;
}

/** Returns `[edit]`, or `[]` if `value` does not match `pendingEditSchema`. */
function parsePendingEdit(value: unknown): PendingEdit[] {
  const { success, data } = pendingEditSchema.safeParse(value);
  return success ? [data] : [];
}
