import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../helpers/files';
import { openWindow } from '../../helpers/window';

test('the open and save dialogs each start in their last directory, also after a restart', async (context) => {
  const [dataDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()];
  const firstWindow = await openWindow(context);
  await firstWindow.stubDialogs(join(dataDirectory, 'photos'));
  await firstWindow.page.evaluate(() => window.desktop!.pickPath('folder'));
  await firstWindow.stubDialogs(join(outputDirectory, 'labels.csv'));
  await firstWindow.page.evaluate(() => window.desktop!.pickSavePath('labels.csv'));
  await firstWindow.app.close();

  const { app, page } = await openWindow(context, { home: firstWindow.home });
  await app.evaluate(({ dialog }) => {
    Object.assign(dialog, {
      showOpenDialog: async (_window, { defaultPath }) => ({ filePaths: [defaultPath] }),
      showSaveDialog: async (_window, { defaultPath }) => ({ filePath: defaultPath }),
    });
  });
  expect(await page.evaluate(() => window.desktop!.pickPath('file'))).toBe(dataDirectory);
  expect(await page.evaluate(() => window.desktop!.pickSavePath('report.html'))).toBe(
    join(outputDirectory, 'report.html'),
  );
});
