import { existsSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';
import { snapshotDirectory, createPopulatedProject } from '../helpers/projects';

test('the storage dialog shows the cache size, clears the cache and deletes the project', async (context) => {
  const { cli, data, directory } = await createPopulatedProject();
  const initialSnapshot = snapshotDirectory(data);
  const { page, navigateTo, getButton, getRegion, openPath, errors } = await openImportedDataset(
    context,
    data,
    cli.home,
  );
  await navigateTo('Projects');
  await getButton(/^Storage of/).click();
  const dialog = page.getByRole('dialog');
  const getCacheSize = () =>
    dialog
      .getByRole('row', { name: /^Cache/ })
      .getByRole('cell')
      .innerText();
  await waitUntil(getCacheSize).toMatch(/ kB$/);
  await dialog.getByRole('button', { name: 'Clear cache' }).click();
  await waitUntil(getCacheSize).toBe('0 B');
  await dialog.getByRole('button', { name: 'Delete project…' }).click();
  await dialog.getByRole('button', { name: 'Delete permanently' }).click();
  await getRegion('Recent projects').waitFor({ state: 'detached' });
  await waitUntil(() => existsSync(directory)).toBe(false);
  expect(snapshotDirectory(data)).toEqual(initialSnapshot);

  await openPath(data);
  await getButton('Import').click();
  await waitUntil(() => createPageObjects(page).getBarRows('Classes')).toEqual([
    ['a', '10'],
    ['b', '10'],
  ]);
  expect(errors).toEqual([]);
});

test.for(['its dataset path', 'the recent projects'])(
  'a corrupt project opened from %s offers to restore its backup',
  async (entryPoint, context) => {
    const { cli, data, database } = await createPopulatedProject();
    truncateSync(database, 5000);
    const { page, openPath } = await openWindow(context, { home: cli.home });
    const { getButton, getBarRows } = createPageObjects(page);
    await getButton(/20 items/).waitFor();
    await (entryPoint === 'its dataset path' ? openPath(data) : getButton(/20 items/).click());
    expect(await page.getByRole('alert').innerText()).toMatch(/damaged.*minutes? ago/);
    await getButton('Restore the backup').click();
    await waitUntil(() => getBarRows('Classes')).toEqual([
      ['a', '9'],
      ['b', '11'],
    ]);
  },
);

test('a run with missing files shows an error and can be deleted', async (context) => {
  const { cli, data, directory } = await createPopulatedProject();
  rmSync(join(directory, 'runs'), { recursive: true });
  const { page, navigateTo } = await openImportedDataset(context, data, cli.home);
  await navigateTo('Errors');
  expect(await page.getByRole('alert').innerText()).toContain('missing or damaged');
  await page.getByRole('button', { name: 'Delete this run' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('missing or damaged').waitFor({ state: 'detached' });
  expect(await cli.runExpectingError('slices', data)).toContain('no runs yet');
});

test('an open project prompts for the new path when its dataset moves', async (context) => {
  const { cli, data } = await createPopulatedProject();
  const { page, getButton, getImageWidths } = await openImportedDataset(context, data, cli.home);
  await waitUntil(getImageWidths).toEqual(Array(20).fill(6));
  const movedDirectory = join(createTempDirectory(), 'moved');
  renameSync(data, movedDirectory);
  const pathInput = page.getByRole('textbox', { name: 'Where the data is now' });
  await pathInput.fill(movedDirectory);
  await getButton('Read it from here').click();
  await pathInput.waitFor({ state: 'detached' });
  expect((await cli.runJson('info', movedDirectory)).classes).toMatchObject([
    { count: 9 },
    { count: 11 },
  ]);
});
