import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '@main/cli/program';

const manualPages = globSync('docs/**/*.md').sort();
const program = createProgram();

/** Paths that the steps in CONTRIBUTING.md tell the reader to create. */
const EXAMPLE_PATHS = ['src/core/models/nearest-centroid.ts', 'src/renderer/pages/SummaryPage.vue'];

function listAnchors(page: string): string[] {
  const prose = readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');
  return Array.from(prose.matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function listRelativeLinks(page: string): string[] {
  const text = readFileSync(page, 'utf8');
  return Array.from(text.matchAll(/\]\((?!https:)([^)]+)\)/g), ([, link]) => link);
}

test('the README links to every page of the manual', () => {
  const targets = listRelativeLinks('README.md').map((link) => normalize(link));
  expect(manualPages).not.toEqual([]);
  expect(manualPages.filter((page) => !targets.includes(page))).toEqual([]);
});

describe.each([...globSync('*.md').sort(), ...manualPages])('%s', (page) => {
  const text = readFileSync(page, 'utf8');

  test('every link has an existing target and anchor', () => {
    const brokenLinks = listRelativeLinks(page).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !listAnchors(target).includes(anchor));
    });
    expect(brokenLinks).toEqual([]);
  });

  test('every source path exists', () => {
    const paths = text.match(/(?<=`)(src|tests|scripts|bench)\/[\w./-]+(?=`)/g) ?? [];
    expect(paths.filter((path) => !existsSync(path) && !EXAMPLE_PATHS.includes(path))).toEqual([]);
  });

  test('every command accepts the options that it is shown with', () => {
    const commands = [...text.matchAll(/offdiag (\w+)([^`#\n]*)/g)];
    const unknownFlags = commands.flatMap(([, name, rest]) => {
      const { options } = program.commands.find((command) => command.name() === name) ?? program;
      const flags = rest.match(/--[\w-]+/g) ?? [];
      return flags.filter((flag) => !options.some(({ long }) => long === flag));
    });
    expect(unknownFlags).toEqual([]);
  });
});
