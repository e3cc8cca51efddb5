import type { Locator } from 'playwright-core';

const SETTLE_DELAY_MS = 200;

/**
 * Clicks the unselected among the first `limit` targets, and returns the seconds until each
 * repaint.
 */
export async function timeClicks(targets: Locator, limit: number): Promise<number[]> {
  await targets.first().waitFor();
  const seconds: number[] = [];
  for (const target of (await targets.all()).slice(0, limit)) {
    await target.page().waitForTimeout(SETTLE_DELAY_MS);
    const state =
      (await target.getAttribute('aria-selected')) ?? (await target.getAttribute('aria-pressed'));
    if (state !== 'true') seconds.push(await target.evaluate(measureUntilPainted, null));
  }
  return seconds;
}

/** Scrolls to each fraction of the gallery's height, and returns the seconds until each repaint. */
export async function timeJumps(gallery: Locator, fractions: number[]): Promise<number[]> {
  const seconds: number[] = [];
  for (const fraction of fractions) {
    await gallery.page().waitForTimeout(SETTLE_DELAY_MS);
    seconds.push(await gallery.evaluate(measureUntilPainted, fraction));
  }
  return seconds;
}

export function computeMedianAndMax(seconds: number[]): [number, number] {
  const sortedSeconds = seconds.toSorted((a, b) => a - b);
  return [sortedSeconds[sortedSeconds.length >> 1], sortedSeconds[sortedSeconds.length - 1]];
}

/**
 * Runs in the page: clicks the target or, given `fraction`, scrolls it. Returns the seconds until a
 * frame has been drawn in which the gallery shows other items than before, and every image in view
 * has loaded.
 */
async function measureUntilPainted(target: HTMLElement, fraction: number | null): Promise<number> {
  const tileSelector = '[role=listbox] [role=option]';
  const initialTileIds = [...document.querySelectorAll<HTMLElement>(tileSelector)]
    .map((tile) => tile.dataset.id)
    .join();
  const startTime = performance.now();
  if (fraction === null) target.click();
  else target.scrollTop = fraction * target.scrollHeight;
  for (let isPainted = false; !isPainted;) {
    await new Promise(requestAnimationFrame);
    const currentTiles = [...document.querySelectorAll<HTMLElement>(tileSelector)];
    const visibleTiles = currentTiles.filter(
      (tile) => tile.getBoundingClientRect().top < innerHeight,
    );
    isPainted =
      currentTiles.length > 0 &&
      currentTiles.map((tile) => tile.dataset.id).join() !== initialTileIds &&
      visibleTiles.every((tile) => tile.querySelector('img')?.complete);
    if (performance.now() - startTime > 10_000) throw new Error('The gallery did not change.');
  }
  await new Promise((resolve) => setTimeout(resolve));
  return (performance.now() - startTime) / 1000;
}
