import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../helpers/datasets';
import { createCli } from '../helpers/cli';
import { requireReferenceData, createTempDirectory } from '../helpers/files';
import { waitUntil, createPageObjects } from '../helpers/page-objects';
import { openWindow } from '../helpers/window';

test('opening a moved directory offers the existing project and lists the rescan changes', async (context) => {
  const sourceDirectory = requireReferenceData(context, 'photos/trashnet/glass');
  const names = readdirSync(sourceDirectory).slice(0, 12);
  const directory = writeFiles(
    Object.fromEntries(names.map((name) => [name, readFileSync(join(sourceDirectory, name))])),
  );
  const [cli, movedDirectory] = [createCli(), join(createTempDirectory(), 'photos')];
  await cli.runJson('info', directory);
  renameSync(directory, movedDirectory);
  renameSync(join(movedDirectory, names[0]), join(movedDirectory, 'bottle.jpg'));
  rmSync(join(movedDirectory, names[1]));

  const size = { width: 1280, height: 800 };
  const { page, errors } = await openWindow(context, {
    data: movedDirectory,
    home: cli.home,
    size,
  });
  const { getButton, getRegion, getItemCountText, navigateTo } = createPageObjects(page);
  await getButton('Open the existing project').click();
  await navigateTo('Data');
  await waitUntil(getItemCountText).toBe('11 images');
  expect(await getRegion('Last rescan').innerText()).toContain('1 removed, 1 moved');
  await getButton('List the changes').click();
  expect(await page.getByRole('dialog').innerText()).toContain(`${names[0]} → bottle.jpg`);
  expect(errors).toEqual([]);
});
