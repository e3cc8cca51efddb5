import axe from 'axe-core';
import type { Page } from 'playwright-core';

/** Injects axe into the page and wraps `fetch` to count pending requests. */
export async function installUiChecks(page: Page) {
  await page.evaluate(axe.source);
  await page.evaluate(() => {
    const originalFetch = fetch;
    const { dataset } = document.documentElement;
    const addPendingRequests = (delta: number) =>
      (dataset.requests = `${Number(dataset.requests ?? 0) + delta}`);
    window.fetch = (url, options) => {
      addPendingRequests(1);
      return originalFetch(url, options).finally(() => addPendingRequests(-1));
    };
    addPendingRequests(0);
  });
}

/** Waits for three consecutive frames with no pending request, busy indicator or animation. */
export function waitForIdle(page: Page) {
  return page.evaluate(async () => {
    const BUSY_SELECTOR =
      'html:not([data-requests="0"]), .loading, [role=progressbar], [aria-busy=true]';
    for (let idleFrameCount = 0; idleFrameCount < 3;) {
      await new Promise(requestAnimationFrame);
      idleFrameCount =
        document.querySelector(BUSY_SELECTOR) || document.getAnimations().length > 0
          ? 0
          : idleFrameCount + 1;
    }
  });
}

/** Lists the serious and critical axe violations, of all rules or only of `rules`. */
export function findAccessibilityViolations(page: Page, rules?: string[]) {
  return page.evaluate(async (runOnly) => {
    const { run } = (window as unknown as { axe: typeof axe }).axe;
    // The content behind a dialog is checked separately.
    const scope = document.querySelector('[role=dialog]') ?? document;
    const { violations } = await run(scope, { runOnly, resultTypes: ['violations'] });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 160)}`);
  }, rules);
}

/** Lists up to five texts or controls that overlap, or are clipped with no ellipsis or scrolling. */
export function findLayoutViolations(page: Page) {
  return page.evaluate(() => {
    const TOLERANCE_PX = 1.5;
    const MIN_TEXT_WIDTH_PX = 16;
    const scope = document.querySelector('[role=dialog]') ?? document.body;
    const violations = new Set<string>();
    const textBoxes: { node: Node; name: string; box: DOMRect; layer: Element | null }[] = [];

    function checkClipping(node: Node, name: string, bounds: DOMRect) {
      const isText = node instanceof Text;
      let { left, right, top, bottom } = bounds;
      let layer: Element | null = null;
      let [allowsOverflowX, allowsOverflowY] = [false, false];
      for (let parent = node.parentElement; parent; parent = parent.parentElement) {
        const style = getComputedStyle(parent);
        if (style.position === 'sticky' || style.position === 'fixed') layer ??= parent;
        if (style.overflow === 'visible') continue;
        const parentBounds = parent.getBoundingClientRect();
        const overflowsX =
          left < parentBounds.left - TOLERANCE_PX || right > parentBounds.right + TOLERANCE_PX;
        const overflowsY =
          top < parentBounds.top - TOLERANCE_PX || bottom > parentBounds.bottom + TOLERANCE_PX;
        const hasEllipsis = isText && style.textOverflow === 'ellipsis';
        allowsOverflowX ||= style.overflowX === 'auto' && !parent.matches('.pane, .dialog');
        allowsOverflowY ||= style.overflowY === 'auto' || style.webkitLineClamp !== 'none';
        if (overflowsX && hasEllipsis && parentBounds.width < MIN_TEXT_WIDTH_PX)
          violations.add(`too narrow: ${name}`);
        if (
          (overflowsX && !allowsOverflowX && !hasEllipsis) ||
          (overflowsY && !allowsOverflowY && !hasEllipsis)
        )
          violations.add(`clipped: ${name}`);
        [left, right] = [Math.max(left, parentBounds.left), Math.min(right, parentBounds.right)];
        [top, bottom] = [Math.max(top, parentBounds.top), Math.min(bottom, parentBounds.bottom)];
        if (right <= left || bottom <= top) return;
      }
      if (isText)
        textBoxes.push({
          node,
          name,
          box: new DOMRect(left, top, right - left, bottom - top),
          layer,
        });
    }

    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
    for (let text = walker.nextNode(); text; text = walker.nextNode()) {
      const name = text.textContent!.trim().slice(0, 40);
      if (!name || !text.parentElement!.checkVisibility()) continue;
      const range = new Range();
      range.selectNodeContents(text);
      for (const line of range.getClientRects()) checkClipping(text, name, line);
    }
    for (const control of scope.querySelectorAll('button, input, select, canvas')) {
      const name = control.ariaLabel ?? control.textContent!.trim();
      if (control.checkVisibility())
        checkClipping(control, name.slice(0, 40), control.getBoundingClientRect());
    }
    textBoxes.forEach(({ node, name, box, layer }, index) => {
      for (const otherTextBox of textBoxes.slice(0, index)) {
        const width =
          Math.min(box.right, otherTextBox.box.right) - Math.max(box.left, otherTextBox.box.left);
        const height =
          Math.min(box.bottom, otherTextBox.box.bottom) - Math.max(box.top, otherTextBox.box.top);
        if (
          node !== otherTextBox.node &&
          layer === otherTextBox.layer &&
          width > TOLERANCE_PX &&
          height > 3 * TOLERANCE_PX
        )
          violations.add(`overlap: ${otherTextBox.name} and ${name}`);
      }
    });
    return [...violations].slice(0, 5);
  });
}
