import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../helpers/datasets';
import { readCsv, type createCli } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { createChannelMeansModel } from '../helpers/onnx';
import { createTintedJpegs } from '../helpers/tinted-images';
import { downloadFile } from '../helpers/downloads';
import { waitUntil, createPageObjects } from '../helpers/page-objects';
import type { AppWindow } from '../helpers/window';
import { writeArFaces } from '../e2e/synthetic-datasets';

const CLASSES = ['blue', 'green', 'red'];

type WorkflowFixtures = Awaited<ReturnType<typeof writeWorkflowFixtures>>;

/** Writes the inputs of the labeling, training and evaluation workflows, one directory each. */
export async function writeWorkflowFixtures() {
  const photos = await createTintedJpegs(CLASSES, 8);
  const ids = Object.keys(photos);
  const unlabeledFiles = ids.map((id, index) => [`photo${index}.jpg`, photos[id]]);
  return {
    unlabeled: writeFiles(Object.fromEntries(unlabeledFiles)),
    faces: writeArFaces(),
    labeled: writeFiles(photos),
    external: writeFiles({
      'labels.csv': 'id,label\nphoto0.jpg,cat\nphoto1.jpg,dog\n',
      'scores.csv': [`id,${CLASSES}`, ...ids.map((id) => `${id},0.5,0.3,0.2`)].join('\n'),
      'model.onnx': createChannelMeansModel(),
      'config.json': JSON.stringify({ id2label: { ...CLASSES } }),
    }),
  };
}

export async function runCliWorkflows(
  { runJson }: ReturnType<typeof createCli>,
  {
    unlabeled: unlabeledDirectory,
    faces: facesDirectory,
    labeled: labeledDirectory,
    external: externalDirectory,
  }: WorkflowFixtures,
) {
  const [labelsFile, reportFile] = ['labels.csv', 'report.html'].map((name) =>
    join(createTempDirectory(), name),
  );

  await runJson('label', unlabeledDirectory, '--from', join(externalDirectory, 'labels.csv'));
  await runJson('export', unlabeledDirectory, '--labels', labelsFile);
  expect(readCsv(labelsFile).filter(({ label }) => label)).toHaveLength(2);

  expect(await runJson('run', facesDirectory, '--preset', 'ar-gender')).toMatchObject({
    accuracy: 7 / 8,
  });
  expect(JSON.stringify(await runJson('slices', facesDirectory, '--by', 'person'))).toContain(
    'M-027',
  );

  const expectedResult = { scored: 24 };
  expect(
    await runJson('evaluate', labeledDirectory, '--scores', join(externalDirectory, 'scores.csv')),
  ).toMatchObject(expectedResult);
  expect(
    await runJson('evaluate', labeledDirectory, '--onnx', join(externalDirectory, 'model.onnx')),
  ).toMatchObject(expectedResult);
  await runJson('audit', labeledDirectory, '--run', '2');
  await runJson('export', labeledDirectory, '--report', reportFile);
  expect(readFileSync(reportFile, 'utf8')).toContain('model.onnx');
  return [labelsFile, reportFile];
}

export async function runWindowWorkflows(
  { app, page, openPath }: AppWindow,
  {
    unlabeled: unlabeledDirectory,
    faces: facesDirectory,
    labeled: labeledDirectory,
    external: externalDirectory,
  }: WorkflowFixtures,
) {
  const {
    getButton,
    getRegion,
    navigateTo,
    selectOption,
    getConfusionCell,
    getItemCountText,
    gallery,
    tiles,
    inspector,
  } = createPageObjects(page);
  const dialog = page.getByRole('dialog');
  const confirmDialog = (name: string) => dialog.getByRole('button', { name, exact: true }).click();
  const labelsFile = join(createTempDirectory(), 'labels.csv');
  async function importDirectory(directory: string) {
    await openPath(directory);
    await getButton('Import').click();
    await gallery.waitFor();
  }

  await importDirectory(unlabeledDirectory);
  await navigateTo('Label');
  await page.getByText('Suggestions begin once').waitFor();
  await page.keyboard.type(`ncat\ndog\n\n${'12'.repeat(6)}`);
  await page.getByText('Trained on 12 labels').waitFor();
  await getButton('Export').click();
  await page.getByLabel('Where to write').fill(labelsFile);
  await confirmDialog('Export');
  await dialog.waitFor({ state: 'detached' });
  expect(readCsv(labelsFile).filter(({ label }) => label)).toHaveLength(12);

  await importDirectory(facesDirectory);
  await navigateTo('Train');
  await selectOption('Preset', 'AR gender');
  await getButton('Train').click();
  await getButton('See 14 errors').click();
  await getConfusionCell('M', 'W').click();
  await waitUntil(() => inspector.innerText()).toMatch(/person\s+M-027/);

  await importDirectory(labeledDirectory);
  await navigateTo('Errors');
  await getButton('Import scores…').click();
  await page.getByLabel('File of scores').fill(join(externalDirectory, 'scores.csv'));
  await confirmDialog('Import');
  await tiles.first().waitFor();
  await waitUntil(getItemCountText).toBe('8 images');
  await navigateTo('Train');
  await getRegion('Selected run').waitFor();
  await getButton('Evaluate a model…').click();
  await page.getByLabel('ONNX file').fill(join(externalDirectory, 'model.onnx'));
  await confirmDialog('Evaluate');
  await page.getByRole('gridcell', { name: 'All classes' }).waitFor();
  await getButton('Export report').click();
  const reportFile = await downloadFile(app, page.getByRole('button', { name: 'Save the report' }));
  expect(readFileSync(reportFile, 'utf8')).toContain('model.onnx');
  return [labelsFile, reportFile];
}
