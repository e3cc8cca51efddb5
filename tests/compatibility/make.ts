// Stores this release's projects in tests/fixtures/projects. Run it once, when a release is made:
//   npm run build && npx tsx tests/compatibility/make.ts
// A fixture that already exists is never replaced.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { version } from '../../package.json';
import { getValue } from '@core/data/categorical-column';
import { getItemId } from '@core/data/item-table';
import { computeMetrics } from '@core/metrics/classification';
import { createScoreTable, setScores } from '@core/data/score-table';
import { TOP_K_ROW_WIDTH, getRowScores } from '@core/data/predictions';
import { editRequestSchema, type EditRequest } from '@core/contracts/edits';
import { querySchema } from '@core/query/query';
import { Project } from '@main/project/project';
import { readRunFile, writeRunFile, writeRunScores } from '@main/storage/run-files';
import { saveQuery, KeyValueStore } from '@main/storage/key-value-store';
import { clearCache } from '@main/project/disk-usage';
import { reviewAudit } from '@main/modules/audit/audit-review';
import { applyEdit, undoOrRedoEdit } from '@main/modules/labels/labels';
import { mergeReview } from '@main/modules/review/service';
import { createChannelMeansModel } from '../helpers/onnx';
import { dumpProjectContents } from './contents';
import * as dataSets from './datasets';

/** Replaces the temporary directory in stored paths. */
const PLACEHOLDER_PATH = '/offdiag-fixture';

const IMAGE_RUNS = [
  '--features pixels --model logistic',
  '--features gray+project:dims=8+standardize --model sgd --strategy ovo',
  '--features pixels+pca:dims=4 --model gda:covariance=class',
  '--features pixels+binarize --model bayes:kind=bernoulli',
  '--features gradients+colors+pca:dims=4 --model knn:k=3 --split holdout:0.3',
  '--features pixels --model forest:trees=5',
  '--features pixels --model auto',
];
const TABLE_RUNS = [
  '--model auto',
  '--model logistic --classes red/rest --threshold 0.3',
  '--model perceptron --strategy tree',
  '--model gda --strategy ovr',
  '--model bayes --strategy code',
  '--features columns+kernel:dims=16 --model logistic',
];

/** Stored as a relative path, which resolves when the fixture is the working directory. */
const BACKBONE = 'backbone.onnx';
const PHOTO_RUNS = [
  '--model auto',
  `--features embed:model=${BACKBONE} --model logistic`,
  '--features gray --model knn:k=1',
];
const INDEXED_TABLE_RUNS = [
  '--model auto',
  '--model bayes:kind=categorical',
  '--model forest:trees=3',
];
const ARRAY_RUNS = [
  '--features pixels --model logistic',
  '--model auto',
  '--features pixels+binarize --model bayes:kind=categorical',
];

const RUN_SUBSETS = [
  { kind: 'decisions', class: 0, among: ['tp', 'fn'], threshold: 0.3 },
  { kind: 'fold', fold: 0 },
  { kind: 'confidence', bin: 9 },
  { kind: 'outsideTop', k: 1 },
  { kind: 'change', before: 2, among: ['fixed', 'stillRight'] },
  { kind: 'moved', before: 2, label: null, predicted: 0 },
  { kind: 'alwaysWrong', runs: [1, 2] },
];

const tempRoot = realpathSync(mkdtempSync(join(tmpdir(), 'offdiag-')));

function runCli(cwd: string, ...args: string[]) {
  const env = { ...process.env, OFFDIAG_HOME: join(tempRoot, 'home') };
  const cliArgs = [resolve('out/main/cli.js'), ...args, '--json'];
  return JSON.parse(execFileSync(process.execPath, cliArgs, { cwd, env, encoding: 'utf8' }));
}

function applyEditRequest(project: Project, request: EditRequest) {
  applyEdit(project, editRequestSchema.parse(request));
}

/** Applies an edit of every kind. Requires the runs and the audit. */
async function addEdits(project: Project) {
  const [, secondClass, lastClass] = project.runs.get(1).classes;
  const { ids } = project.items;
  const { labelIssues, groups } = reviewAudit(project)!;
  applyEditRequest(project, {
    kind: 'keepLabel',
    items: [labelIssues[0].key],
    label: labelIssues[0].label,
  });
  applyEditRequest(project, { kind: 'keepCopies', items: [...groups[0].keys] });
  applyEditRequest(project, {
    kind: 'label',
    items: [0, 1],
    label: secondClass,
    source: 'suggestion',
  });
  applyEditRequest(project, { kind: 'label', items: [1], label: null });
  applyEditRequest(project, { kind: 'mark', items: [2], mark: 'unsure' });
  applyEditRequest(project, { kind: 'mark', items: [3], mark: 'excluded' });
  applyEditRequest(project, { kind: 'remark', items: [4, 5], add: 'blurred' });
  applyEditRequest(project, { kind: 'remark', items: [4], note: 'Très sombre,\n"look again"' });
  applyEditRequest(project, { kind: 'label', items: [6], label: secondClass, source: 'check' });
  const reviewedItem = {
    id: getItemId(ids, 7),
    label: { from: getValue(project.items.labels, 7), to: lastClass },
    causes: ['dark'],
    notes: [{ by: 'Reviewer 2', text: 'Underexposed' }],
  };
  const review = {
    format: 'offdiag-review',
    version: 1,
    reviewer: 'Reviewer 2',
    items: [reviewedItem],
  };
  await mergeReview(project, 'review.json', JSON.stringify(review));
  applyEditRequest(project, { kind: 'addClass', name: 'other' });
  applyEditRequest(project, { kind: 'renameClass', name: 'other', to: 'grey' });
  applyEditRequest(project, { kind: 'deleteClass', name: lastClass });
  undoOrRedoEdit(project, 'undo');
  const savedQueries = {
    Blurred: { filters: [{ kind: 'cause', cause: 'blurred' }] },
    Errors: { run: 1, filters: [{ kind: 'outcome', outcome: 'wrong' }], order: 'confidence' },
    ...Object.fromEntries(
      RUN_SUBSETS.map((subset) => [
        subset.kind,
        { run: 1, filters: [{ kind: 'part', title: subset.kind, part: subset }] },
      ]),
    ),
  };
  for (const [name, query] of Object.entries(savedQueries)) {
    const { classes } = project.runs.get(1);
    saveQuery(project.database, { name, query: querySchema.parse(query), classes });
  }
  new KeyValueStore(project.database, 'views').put(
    'place',
    JSON.stringify({ screen: 'errors', run: 1 }),
  );
}

/** Stores run 1 again as a top-k table, which a real run gets only past 100 million scores. */
async function addTopScoresRun({ runs }: Project) {
  const predictions = runs.getScores(1);
  const table = createScoreTable(predictions.keys.length, predictions.classes, true);
  predictions.labels.forEach((label, row) =>
    setScores(table, row, getRowScores(predictions, row), label, predictions.predicted[row]),
  );
  await runs.add('Top scores', async (directory) => {
    cpSync(runs.getDirectory(1), directory, { recursive: true });
    writeRunScores(directory, { ...predictions, ...table });
    return { ...runs.get(1), ...computeMetrics({ ...predictions, ...table }) };
  });
}

async function removeMachinePaths(project: Project, root: string) {
  const replacePaths = (text: string) =>
    text.replaceAll(join(root, BACKBONE), BACKBONE).replaceAll(tempRoot, PLACEHOLDER_PATH);
  const replacePathsRecursively = (value: Record<string, unknown>) => {
    for (const [name, child] of Object.entries(value)) {
      if (typeof child === 'string') value[name] = replacePaths(child);
      else if (child && !ArrayBuffer.isView(child))
        replacePathsRecursively(child as Record<string, unknown>);
    }
    return value;
  };
  await project.updateManifest(
    async (manifest) => replacePathsRecursively({ ...manifest }) as never,
  );
  for (const { id, external } of project.runs.list()) {
    const directory = project.runs.getDirectory(id);
    if (!external)
      writeRunFile(
        directory,
        'model',
        replacePathsRecursively({ ...readRunFile(directory, 'model') }) as never,
      );
  }
  project.database.function('replace_paths', (text) => replacePaths(String(text)));
  project.database.exec('UPDATE runs SET record = replace_paths(record); VACUUM');
}

async function createFixture(name: string, files: dataSets.Files, runOptions: string[]) {
  const fixtureDirectory = join('tests/fixtures/projects', `${version}-${name}`);
  if (existsSync(fixtureDirectory)) return;
  const root = join(tempRoot, name);
  const [dataDirectory, projectDirectory] = ['data', 'project'].map((directoryName) =>
    join(root, directoryName),
  );
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dataDirectory, path)), { recursive: true });
    writeFileSync(join(dataDirectory, path), content);
  }
  const hasBackbone = runOptions.some((options) => options.includes(BACKBONE));
  if (hasBackbone) writeFileSync(join(root, BACKBONE), createChannelMeansModel());
  const predictions = runOptions.map((options) => {
    const { run } = runCli(
      root,
      'run',
      dataDirectory,
      '--project',
      projectDirectory,
      ...options.split(' '),
    );
    return {
      run,
      predictions: runCli(root, 'predict', projectDirectory, dataDirectory).predictions,
    };
  });
  const project = new Project(projectDirectory);
  const { ids, count } = project.items;
  const { classes } = project.runs.get(1);
  const probabilities = classes.map((_, index) => (index === 0 ? 0.5 : 0.5 / (classes.length - 1)));
  const scoreRows = Array.from(
    { length: count },
    (_, key) => `${getItemId(ids, key)},${probabilities}`,
  );
  const header = ['id', ...classes.map((className) => `p_${className}`)];
  writeFileSync(join(tempRoot, 'scores.csv'), [header.join(), ...scoreRows].join('\n'));
  runCli(
    root,
    'evaluate',
    projectDirectory,
    '--scores',
    join(tempRoot, 'scores.csv'),
    '--name',
    'Outside',
  );
  if (classes.length > TOP_K_ROW_WIDTH) await addTopScoresRun(project);
  runCli(root, 'audit', projectDirectory);
  await addEdits(project);
  await removeMachinePaths(project, root);
  const expected = { contents: dumpProjectContents(project), predictions };
  project.close();
  await clearCache(projectDirectory);
  rmSync(join(projectDirectory, 'backups'), { recursive: true });
  writeFileSync(join(root, 'expected.json'), JSON.stringify(expected));
  cpSync(root, fixtureDirectory, { recursive: true });
}

await createFixture('images', dataSets.createImages(), IMAGE_RUNS);
await createFixture('table', dataSets.createTable(), TABLE_RUNS);
await createFixture('photos', await dataSets.createPhotos(), PHOTO_RUNS);
await createFixture('indexed-table', dataSets.createIndexedTable(), INDEXED_TABLE_RUNS);
await createFixture('arrays', dataSets.createArrays(), ARRAY_RUNS);
rmSync(tempRoot, { recursive: true });
