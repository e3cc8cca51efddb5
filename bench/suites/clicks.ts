import { execFileSync } from 'node:child_process';
import type { Locator, Page } from 'playwright-core';
import { computeMedianAndMax, timeClicks } from '../support/paint';
import { createTempDirectory } from '../support/temp-directory';
import { formatSeconds, startTable } from '../support/table';
import { withWindow } from '../support/window';

const CLICK_COUNT = 8;

/**
 * Measures the latency from clicking a metric to painting its images, in Electron, on all of MNIST.
 */
export async function run(): Promise<void> {
  const homeDirectory = createTempDirectory();
  const env = { ...process.env, OFFDIAG_HOME: homeDirectory };
  for (const model of ['gda', 'bayes:kind=bernoulli']) {
    const runArgs = ['--features', 'pixels', '--model', model, '--split', 'kfold:2'];
    execFileSync(process.execPath, ['out/main/cli.js', 'run', 'sample:mnist', ...runArgs], { env });
  }
  await withWindow('sample:mnist', timeScreens, homeDirectory);
}

async function timeScreens(page: Page): Promise<void> {
  const printRow = startTable('Click, at 70,000 items', 'Clicks', 'Median', 'Slowest');
  const getRegion = (name: string): Locator => page.getByRole('region', { name, exact: true });
  const showScreen = (name: string): Promise<void> =>
    page.getByRole('navigation').getByRole('button', { name }).click();
  const selectTab = (name: string): Promise<void> =>
    page.getByRole('button', { name, exact: true }).click();
  const errorCells = page.getByRole('gridcell', {
    name: /^Labeled [45], predicted [0-36-9]: \d\d/,
  });

  async function reportClicks(title: string, targets: Locator): Promise<void> {
    const seconds = await timeClicks(targets, CLICK_COUNT);
    printRow(title, String(seconds.length), ...computeMedianAndMax(seconds).map(formatSeconds));
  }

  await showScreen('Errors');
  await reportClicks('Heatmap cell', errorCells);
  await showScreen('Metrics');
  await reportClicks('Class figure', getRegion('Classes').locator('td:nth-child(3) button'));
  await selectTab('Curves');
  await reportClicks(
    'Cell at a threshold',
    getRegion('At the threshold').getByRole('button', { name: /\([TF][PN]\)/ }),
  );
  await selectTab('Slices');
  await page.getByRole('combobox', { name: 'Slice by' }).selectOption({ label: 'brightness' });
  await reportClicks('Slice', getRegion('Error rates').locator('td:nth-child(2) button'));
  await selectTab('Compare');
  await reportClicks('Difference cell', errorCells);
}
