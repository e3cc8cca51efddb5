import { once } from 'node:events';
import type { UtilityProcess } from 'electron';
import type { ErrorResponse } from '@core/contracts/types';
import { serializeHttpMessage, type MessageFromApi, type MessageToApi } from './api-messages';
import { forceKill, startUtilityProcess } from './utility-process';

const CLOSE_TIMEOUT_MS = 2000;

const PROCESS_EXITED_ERROR: ErrorResponse = {
  code: 'internal',
  message: 'The API process stopped unexpectedly. Saved work is safe: try again.',
};

/** Supervises the API utility process and the compute processes that it requests. */
export class ApiProcess {
  #child: UtilityProcess | null = this.#startApi();
  #isClosed = false;
  #nextRequestId = 0;
  readonly #pendingResponses = new Map<number, (response: Response) => void>();
  readonly #computeProcesses = new Map<number, UtilityProcess>();

  async fetch(request: Request): Promise<Response> {
    const serializedRequest = await serializeHttpMessage(this.#nextRequestId++, request);
    if (this.#isClosed) return createUnavailableResponse();
    // Restart only on demand, so that a process that fails at startup causes no restart loop.
    const child = (this.#child ??= this.#startApi());
    sendMessage(child, {
      kind: 'request',
      url: request.url,
      method: request.method,
      ...serializedRequest,
    });
    return new Promise((resolve) => this.#pendingResponses.set(serializedRequest.id, resolve));
  }

  /** Asks the API to close its databases, and kills it after `CLOSE_TIMEOUT_MS`. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const child = this.#child;
    if (!child) return;
    sendMessage(child, { kind: 'close' });
    const timer = setTimeout(() => forceKill(child), CLOSE_TIMEOUT_MS);
    await once(child, 'exit');
    clearTimeout(timer);
  }

  #startApi(): UtilityProcess {
    const child = startUtilityProcess('api');
    child.on('message', (receivedMessage: MessageFromApi) => {
      if (child === this.#child) this.#handleMessage(child, receivedMessage);
    });
    return child.once('exit', () => {
      this.#child = null;
      this.#computeProcesses.forEach(forceKill);
      this.#computeProcesses.clear();
      this.#pendingResponses.forEach((resolve) => resolve(createUnavailableResponse()));
      this.#pendingResponses.clear();
    });
  }

  #handleMessage(child: UtilityProcess, receivedMessage: MessageFromApi): void {
    const { id } = receivedMessage;
    if (receivedMessage.kind === 'response') {
      const { body, status, headers } = receivedMessage;
      this.#pendingResponses.get(id)?.(new Response(body, { status, headers }));
      this.#pendingResponses.delete(id);
    } else if (receivedMessage.kind === 'start') {
      this.#startCompute(child, id);
    } else {
      const computeProcess = this.#computeProcesses.get(id);
      if (receivedMessage.kind === 'post') computeProcess?.postMessage(receivedMessage.message);
      else if (computeProcess) forceKill(computeProcess);
    }
  }

  #startCompute(owner: UtilityProcess, id: number): void {
    const computeProcess = startUtilityProcess('compute');
    this.#computeProcesses.set(id, computeProcess);
    const notifyOwner = (event: MessageToApi): void => {
      if (owner === this.#child) sendMessage(owner, event);
    };
    computeProcess.on('message', (message) => notifyOwner({ kind: 'message', id, message }));
    computeProcess.once('exit', () => {
      // A restarted API process reuses compute process ids.
      if (this.#computeProcesses.get(id) === computeProcess) this.#computeProcesses.delete(id);
      notifyOwner({ kind: 'exit', id });
    });
  }
}

function sendMessage(child: UtilityProcess, message: MessageToApi): void {
  child.postMessage(message);
}

function createUnavailableResponse(): Response {
  return Response.json(PROCESS_EXITED_ERROR, { status: 503 });
}
