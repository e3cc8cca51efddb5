import type { z } from 'zod';

/** Returns undefined if `json` is absent or malformed. */
export function tryParseJson(json: string | null | undefined): unknown {
  try {
    return JSON.parse(json ?? '');
  } catch {
    return undefined;
  }
}

/**
 * Reads an object that another version of the app may have stored.
 *
 * @returns Null if `json` is absent or malformed, does not match `schema`, or has an unknown
 * property (a renamed property would otherwise take its default unnoticed).
 */
export function parseStoredJson<Schema extends z.ZodObject>(
  json: string | undefined,
  schema: Schema,
): z.output<Schema> | null {
  const storedValue = tryParseJson(json);
  const { success, data } = schema.strict().safeParse(storedValue);
  // Parsing reorders nested keys, and filters are compared as JSON, so stored values take priority.
  return success ? ({ ...data, ...(storedValue as object) } as z.output<Schema>) : null;
}
