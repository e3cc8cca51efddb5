import { setImmediate } from 'node:timers/promises';

const YIELD_INTERVAL_MS = 25;

/**
 * Yields to the event loop periodically during synchronous I/O, which is several times faster than
 * asynchronous I/O.
 */
export class EventLoopYielder {
  private lastYieldMs = performance.now();

  get isDue(): boolean {
    return performance.now() - this.lastYieldMs > YIELD_INTERVAL_MS;
  }

  async yieldToEventLoop(): Promise<void> {
    await setImmediate();
    this.lastYieldMs = performance.now();
  }
}
