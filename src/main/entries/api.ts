import { EventEmitter } from 'node:events';
import { createApp } from '../server/app';
import type { ComputeProcess } from '../compute/process';
import { toErrorResponse } from '../platform/error-response';
import {
  serializeHttpMessage,
  type MessageFromApi,
  type RequestMessage,
  type MessageToApi,
} from '../desktop/api-messages';
import { allowAllPolicy } from '../platform/path-policy';

const computeProcesses = new Map<number, EventEmitter>();
let nextProcessId = 0;

function sendMessage(message: MessageFromApi): void {
  process.parentPort.postMessage(message);
}

function startProcess(): ComputeProcess {
  const id = nextProcessId++;
  const events = new EventEmitter();
  computeProcesses.set(id, events);
  sendMessage({ kind: 'start', id });
  return {
    post: (message) => sendMessage({ kind: 'post', id, message }),
    onMessage: (listener) => events.on('message', listener),
    onExit: (listener) => events.on('exit', listener),
    kill: () => sendMessage({ kind: 'kill', id }),
  };
}

const app = createApp({ startProcess, policy: allowAllPolicy });

async function handleRequest({ id, url, method, headers, body }: RequestMessage): Promise<void> {
  const sendResponse = async (response: Response): Promise<void> =>
    sendMessage({
      kind: 'response',
      status: response.status,
      ...(await serializeHttpMessage(id, response)),
    });
  try {
    await sendResponse(await app.fetch(new Request(url, { method, headers, body })));
  } catch (error) {
    // A streamed body can fail after the API's error handler has run, and the request still needs a
    // response.
    await sendResponse(Response.json(toErrorResponse(error), { status: 500 }));
  }
}

function handleMessage(receivedMessage: MessageToApi): void {
  switch (receivedMessage.kind) {
    case 'request':
      void handleRequest(receivedMessage);
      break;
    case 'message':
      computeProcesses.get(receivedMessage.id)?.emit('message', receivedMessage.message);
      break;
    case 'exit':
      computeProcesses.get(receivedMessage.id)?.emit('exit');
      computeProcesses.delete(receivedMessage.id);
      break;
    case 'close':
      app.close();
      process.exit(0);
  }
}

process.parentPort.on('message', ({ data }) => handleMessage(data as MessageToApi));
