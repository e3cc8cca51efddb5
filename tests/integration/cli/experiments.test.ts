import { expect, test } from 'vitest';
import { writeClusters } from '../../helpers/active-learning';
import { applyTestEdit, openTestProject } from '../../helpers/labels';
import { createCli } from '../../helpers/cli';
import { createTempDirectory } from '../../helpers/files';
import { range } from '@core/math/matrix/indices';

async function createLabeledProject() {
  const { file, getTrueLabel } = writeClusters([50, 50], 4);
  const directory = createTempDirectory();
  const project = await openTestProject(file, directory);
  const items = Array.from(range(100), (key) => ({ key, label: getTrueLabel(key) }));
  applyTestEdit(project, { kind: 'labelEach', items, source: 'import' });
  const cli = createCli();
  const runTraining = (...args: string[]) =>
    cli.runJson('run', file, '--project', directory, ...args);
  return { project, run: runTraining };
}

test('a run with a sweep’s best value scores only the items held out from the sweep', async () => {
  const { run: runTraining } = await createLabeledProject();
  const { best: bestResult, items: itemCount } = await runTraining(
    '--model',
    'knn',
    '--sweep',
    'k=1,9',
  );
  expect(itemCount).toBe(80);
  expect(await runTraining('--model', bestResult.model)).toMatchObject({
    scored: 20,
    trained: 100,
  });
  expect(await runTraining('--model', 'knn:k=4')).toMatchObject({ scored: 100 });
}, 60_000);

test('a run after label corrections also reports the accuracy on the original labels', async () => {
  const { project, run: runTraining } = await createLabeledProject();
  const firstRun = await runTraining('--model', 'knn:k=9');
  const firstPredictions = project.runs.getPredictions(1);
  const errorRows = range(100).filter(
    (row) => firstPredictions.labels[row] !== firstPredictions.predicted[row],
  );
  const items = Array.from(errorRows, (row) => ({
    key: firstPredictions.keys[row],
    label: firstPredictions.classes[firstPredictions.predicted[row]],
  }));
  applyTestEdit(project, { kind: 'labelEach', items });

  const secondRun = await runTraining('--model', 'knn:k=9');
  const secondPredictions = project.runs.getPredictions(2);
  const hitCount = range(100).filter(
    (row) => secondPredictions.predicted[row] === firstPredictions.labels[row],
  ).length;
  expect(secondRun.originalLabels).toMatchObject({
    accuracy: hitCount / 100,
    editCount: errorRows.length,
    baseline: { run: 1, accuracy: firstRun.accuracy },
  });
  expect(secondRun.warnings.join()).toContain('On the original labels');
  expect(secondRun.accuracy).toBeGreaterThan(secondRun.originalLabels.accuracy);
}, 60_000);
