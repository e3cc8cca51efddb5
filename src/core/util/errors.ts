/** An error that the user can fix. Its message states the cause and the remedy. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
