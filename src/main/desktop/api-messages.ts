/** A serialized HTTP request or response, for IPC. */
interface HttpMessage {
  id: number;
  headers: [string, string][];
  body: ArrayBuffer | null;
}

export type RequestMessage = HttpMessage & { kind: 'request'; url: string; method: string };
export type ResponseMessage = HttpMessage & { kind: 'response'; status: number };

/**
 * A command from the API process to Electron's main process, which alone can start compute
 * processes.
 */
export type ComputeCommand =
  { kind: 'start' | 'kill'; id: number } | { kind: 'post'; id: number; message: unknown };

export type ComputeEvent =
  { kind: 'message'; id: number; message: unknown } | { kind: 'exit'; id: number };

export type MessageToApi = RequestMessage | ComputeEvent | { kind: 'close' };
export type MessageFromApi = ResponseMessage | ComputeCommand;

export async function serializeHttpMessage(
  id: number,
  source: Request | Response,
): Promise<HttpMessage> {
  const headers: [string, string][] = [];
  source.headers.forEach((value, name) => headers.push([name, value]));
  return { id, headers, body: source.body && (await source.arrayBuffer()) };
}
