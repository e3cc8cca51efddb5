import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCli } from '../helpers/cli';
import { writeArFaces } from '../e2e/synthetic-datasets';

/** In percentage points: five of MNIST's test images, or one of a class's. */
const TOLERANCE = { overall: 0.055, perClass: 0.2 };

const cli = createCli();
const page = readFileSync('docs/examples/classic-experiments.md', 'utf8');

/** Each table row's command, with its metrics by their headings. */
const experiments = (page.match(/(^\|.*\n)+/gm) ?? []).flatMap((table) => {
  const [[, ...headings], , ...rows] = table
    .trim()
    .split('\n')
    .map((line) => line.split(/\s*\|\s*/).slice(1, -1));
  return rows.map(([command, ...cells]) => ({
    command: command.replaceAll('`', ''),
    metrics: cells.map((cell, index) => [headings[index].toLowerCase(), cell]),
  }));
});

test('every command on the page is in a table', () => {
  expect(experiments).toHaveLength(page.match(/offdiag run/g)!.length);
});

test.for(experiments.map(({ command, metrics }) => [command, metrics] as const))(
  '%s',
  async ([command, metrics]) => {
    const args = command.split(' ').slice(1);
    const run = await cli.runJson(...args.map((arg) => (arg === 'AR' ? writeArFaces(1, 50) : arg)));
    for (const [heading, cell] of metrics) {
      const [metric, name] = heading.split(' of ');
      const actual = (name ? run.perClass.find((entry) => entry.class === name) : run)[metric];
      const expected = parseFloat(cell.replace(',', ''));
      if (!cell.endsWith('%')) expect(actual, heading).toBe(expected);
      else
        expect(Math.abs(100 * actual - expected), heading).toBeLessThan(
          TOLERANCE[name ? 'perClass' : 'overall'],
        );
    }
  },
);
