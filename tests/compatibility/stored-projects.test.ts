import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { undoOrRedoEdit } from '@main/modules/labels/labels';
import { openTestProject } from '../helpers/labels';
import { createCli } from '../helpers/cli';
import { createTempDirectory } from '../helpers/files';
import { dumpProjectContents } from './contents';

const FIXTURES_DIRECTORY = 'tests/fixtures/projects';

describe.each(readdirSync(FIXTURES_DIRECTORY))('stored project %s', (name) => {
  const fixtureCopy = createTempDirectory();
  // A fixture's backbone is stored by a path relative to the fixture.
  const cli = createCli(undefined, undefined, undefined, fixtureCopy);
  const [dataDirectory, projectDirectory] = [
    join(fixtureCopy, 'data'),
    join(fixtureCopy, 'project'),
  ];
  const expected = JSON.parse(
    readFileSync(join(FIXTURES_DIRECTORY, name, 'expected.json'), 'utf8'),
  );
  beforeAll(() => cpSync(join(FIXTURES_DIRECTORY, name), fixtureCopy, { recursive: true }));

  test('openProject loads all contents, both before and after the dataset is relocated', async () => {
    const project = await openTestProject(projectDirectory);
    expect(project.problem).toContain('no longer there');
    expect(dumpProjectContents(project)).toMatchObject(expected.contents);
    const relocatedProject = await openTestProject(dataDirectory, projectDirectory);
    expect(relocatedProject.problem).toBeNull();
    expect(dumpProjectContents(relocatedProject)).toMatchObject(expected.contents);
  });

  test('predict reproduces the recorded predictions of each saved model', async () => {
    expect(expected.predictions.length).toBeGreaterThan(2);
    for (const { run: runId, predictions } of expected.predictions) {
      const actual = await cli.runJson(
        'predict',
        dataDirectory,
        dataDirectory,
        '--project',
        projectDirectory,
        '--run',
        runId,
      );
      expect(actual.predictions, `run ${runId}`).toMatchObject(
        predictions.map(({ id, predicted, scores }) => ({
          id,
          predicted,
          scores: scores.map((score: number) => expect.closeTo(score, 3)),
        })),
      );
    }
  });

  test('supports a new run, a report export, redo and undo', async () => {
    await cli.runJson('run', dataDirectory, '--project', projectDirectory, '--model', 'logistic');
    await cli.runJson(
      'export',
      projectDirectory,
      '--run',
      '1',
      '--report',
      join(fixtureCopy, 'report.html'),
    );
    expect(readFileSync(join(fixtureCopy, 'report.html'), 'utf8')).toContain('Most confused');
    const project = await openTestProject(projectDirectory);
    expect(undoOrRedoEdit(project, 'redo').description).toBe(expected.contents.edits.at(-1).what);
    while (undoOrRedoEdit(project, 'undo').description);
    expect(project.items.labels).toEqual(project.manifest.items.labels);
  });
});
