import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { renderPages } from '../../scripts/generate-docs';

test.each(await renderPages())('$path is current; if not, run `npm run docs`', ({ path, text }) => {
  expect(readFileSync(path, 'utf8')).toBe(text);
});
