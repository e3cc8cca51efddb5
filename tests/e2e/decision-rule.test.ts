import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireReferenceData, createTempDirectory } from '../helpers/files';
import { waitUntil, openImportedDataset } from '../helpers/page-objects';
import { requireElectron } from '../helpers/window';

test('the UI explains the balanced decision rule and requires a positive class for a threshold', async (context) => {
  requireElectron(context);
  const [sourceDirectory, data] = [
    requireReferenceData(context, 'photos/trashnet'),
    createTempDirectory(),
  ];
  for (const [label, imageCount] of Object.entries({ glass: 100, plastic: 15 })) {
    for (const name of readdirSync(join(sourceDirectory, label)).slice(0, imageCount)) {
      cpSync(join(sourceDirectory, label, name), join(data, label, name));
    }
  }
  const { page, navigateTo, getButton, selectOption, getConfusionCell, tiles, getRegion } =
    await openImportedDataset(context, data);
  const getMainText = () => page.getByRole('main').innerText();
  await navigateTo('Train');
  await getButton('Train').click();
  await page.getByText('Decision rule: Balanced').first().waitFor();
  await navigateTo('Errors');
  await getConfusionCell('glass', 'plastic').click();
  await waitUntil(async () => {
    await tiles.last().click();
    return getRegion('Probabilities').innerText();
  }).toContain('"plastic" is predicted from a probability of about');

  await navigateTo('Train');
  await page.getByRole('spinbutton', { name: 'Decision threshold' }).fill('0.3');
  await page.keyboard.press('Tab');
  await waitUntil(getMainText).toContain('The threshold needs a positive class.');
  await selectOption('Positive class', 'plastic');
  await getButton('Train').click();
  await page.getByText('Positive class: plastic').waitFor();
  expect(await getMainText()).toContain('Predicts "plastic" from a score of 0.3 up.');
});
