import { expect, test } from 'vitest';
import type { AuditJson } from '@main/cli/commands/audit';
import { writeDigitsWithLabelIssues } from '../helpers/digits';
import { createCli } from '../helpers/cli';
import { waitUntil, openImportedDataset, createPageObjects } from '../helpers/page-objects';
import { requireElectron, openWindow } from '../helpers/window';
import { pauseResponses } from '../helpers/window-api';

test('the Audit screen runs and resolves an audit by keyboard, and resolutions persist after a restart', async (context) => {
  requireElectron(context);
  const data = await writeDigitsWithLabelIssues();
  const firstWindow = await openImportedDataset(context, data);
  const { page, getButton, getRegion, getRenderedIds } = firstWindow;
  const pressKey = (key: string) => page.keyboard.press(key);
  await firstWindow.navigateTo('Audit');
  await getButton('Run the audit').waitFor();
  await pressKey('ControlOrMeta+Enter');
  await getButton('Label issues · 4').waitFor();
  await waitUntil(async () => (await getRenderedIds()).filter(Boolean).length).toBe(4);
  const listedIds = await getRenderedIds();

  const getSuggestionText = () => getRegion('Suggestion').getByRole('paragraph').innerText();
  await waitUntil(getSuggestionText).toMatch(/^Labeled \d, looks like \d$/);
  await waitUntil(() => getRegion('Similar items').getByRole('img').count()).toBe(12);
  await pressKey('k');
  await getButton('Label issues · 3').waitFor();
  await pressKey('ControlOrMeta+z');
  await getButton('Label issues · 4').waitFor();
  await pressKey('k');
  await getButton('Label issues · 3').waitFor();
  const suggestedLabel = (await getSuggestionText()).slice(-1);
  await pressKey(suggestedLabel);
  await getButton('Label issues · 2').waitFor();
  expect(await getRenderedIds()).toEqual(listedIds);
  await pressKey('.');
  await waitUntil(firstWindow.getItemCountText).toBe('24 images');
  await waitUntil(firstWindow.getInspectedId).toBe(listedIds[2]);

  await pressKey(']');
  const duplicates = getRegion('Copies').getByRole('radio');
  await waitUntil(() => duplicates.count()).toBe(2);
  await pressKey('ArrowDown');
  await getRegion('Copies').getByTitle('test/4/large.jpg').waitFor();
  await pressKey('ArrowRight');
  await pressKey('Enter');
  await getButton('Duplicates · 1').waitFor();
  // Send the keystrokes before the group reopens and before its duplicates have loaded.
  const resumeReview = await pauseResponses(page, /\/audit$/);
  const resumeDuplicates = await pauseResponses(page, /\/copies$/);
  for (const key of ['ControlOrMeta+z', 'ArrowRight', 'Enter']) await pressKey(key);
  await resumeReview();
  await getButton('Duplicates · 2').waitFor();
  await resumeDuplicates();
  await getButton('Duplicates · 1').waitFor();
  expect(firstWindow.errors).toEqual([]);
  await firstWindow.app.close();

  const reopenedWindow = await openWindow(context, { data, home: firstWindow.home });
  const reopenedPageObjects = createPageObjects(reopenedWindow.page);
  await reopenedPageObjects.navigateTo('Audit');
  await reopenedPageObjects.getButton('Duplicates · 1').waitFor();
  await reopenedPageObjects.getButton('Label issues · 2').click();
  await waitUntil(reopenedPageObjects.getRenderedIds).toEqual(listedIds.slice(2));

  const { labelIssues }: AuditJson = await createCli(firstWindow.home).runJson('audit', data);
  const findIssue = (id: string | null) => labelIssues.find((issue) => issue.id === id);
  expect(findIssue(listedIds[0])).toMatchObject({ flagged: false });
  expect(findIssue(listedIds[0])?.score).toBeGreaterThan(0.5);
  expect(findIssue(listedIds[1])).toMatchObject({ label: suggestedLabel, flagged: false });
  expect(findIssue('test/4/large.jpg')).toBeUndefined();
});
