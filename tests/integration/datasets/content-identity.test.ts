import fs, { cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi, type TestContext } from 'vitest';
import { getExistingKeys, getItemId } from '@core/data/item-table';
import { matchIds } from '@core/labels/match-ids';
import { Random } from '@core/math/random';
import { createImageResponse } from '@main/http/image-response';
import { rescanDataset } from '@main/project/open';
import type { Project } from '@main/project/project';
import { refreshManifest } from '@main/project/file-check';
import { scanSource } from '@main/datasets/scan-source';
import type { DirectoryDetails } from '@main/datasets/image-directory/details';
import { applyTestEdit, getLabelsById, openTestProject } from '../../helpers/labels';
import { createCli } from '../../helpers/cli';
import { requireReferenceData, createTempDirectory } from '../../helpers/files';
import { openDataset as openScan, writeFiles, type Files } from '../../helpers/datasets';
import { toReadablePath } from '../../helpers/paths';
import * as fc from 'fast-check';
import sharp, { type Sharp } from 'sharp';

/** Creates a white page with a noise patch. Pages share their size, first and middle bytes. */
function createPage(seed: number, sideLength = 96): Buffer {
  const random = new Random(seed);
  const pixels = Buffer.alloc(sideLength * sideLength, 255);
  for (let y = 16; y < 32; y++) {
    for (let x = 16; x < 32; x++) pixels[y * sideLength + x] = random.nextInt(256);
  }
  return Buffer.concat([Buffer.from(`P5 ${sideLength} ${sideLength} 255\n`), pixels]);
}

/** Writes the files with one mtime, as an archive does. */
function extractFiles(files: Files, directory = createTempDirectory()): string {
  writeFiles(files, directory);
  for (const name of Object.keys(files)) utimesSync(join(directory, name), 1e9, 1e9);
  return directory;
}

function createPages(ids: string[], firstSeed = 0): Files {
  return Object.fromEntries(ids.map((id, index) => [id, createPage(firstSeed + index)]));
}

function readPhotos(context: TestContext, count: number): Buffer[] {
  const directory = requireReferenceData(context, 'photos/trashnet/glass');
  const names = readdirSync(directory).slice(0, count);
  return names.map((name) => readFileSync(join(directory, name)));
}

/** Labels each item with its current id. */
async function labelWithIds(project: Project): Promise<void> {
  const { items } = project;
  const labels = Array.from(getExistingKeys(items), (key) => ({
    key,
    label: getItemId(items.ids, key),
  }));
  applyTestEdit(project, { kind: 'labelEach', items: labels });
  await project.recordIdentities();
}

async function openLabeledProject(directory: string): Promise<Project> {
  const project = await openTestProject(directory);
  await labelWithIds(project);
  return project;
}

function swapPaths(directory: string, firstName: string, secondName: string): void {
  const [a, b, temporaryPath] = [firstName, secondName, 'temporary'].map((name) =>
    join(directory, name),
  );
  renameSync(a, temporaryPath);
  renameSync(b, a);
  renameSync(temporaryPath, b);
}

const rescanProject = (project: Project) => rescanDataset(project);

test('rescan keeps each label on its content after any sequence of file operations', async () => {
  const fileIndex = fc.nat(5);
  const kind = fc.constantFrom('rename', 'swap', 'replace', 'delete', 'restore', 'rescan');
  const operations = fc.array(fc.tuple(kind, fileIndex, fileIndex), {
    minLength: 8,
    maxLength: 24,
  });
  const property = fc.asyncProperty(operations, async (steps) => {
    const getId = (index: number) => `${index}.pgm`;
    const directory = extractFiles(createPages([0, 1, 2, 3, 4].map(getId)));
    const seedById = new Map([0, 1, 2, 3, 4].map((seed) => [getId(seed), seed]));
    const project = await openLabeledProject(directory);
    let nextSeed = 100;
    for (const [kind, firstIndex, secondIndex] of [...steps, ['rescan', 0, 0] as const]) {
      const [id, otherId] = [getId(firstIndex), getId(secondIndex)];
      const [seed, otherSeed] = [seedById.get(id), seedById.get(otherId)];
      if (kind === 'rescan') {
        await rescanProject(project);
        const expected = [...seedById].map(([id, seed]) => [id, seed < 5 ? getId(seed) : null]);
        expect(getLabelsById(project)).toEqual(Object.fromEntries(expected));
      } else if (kind === 'replace' || kind === 'restore') {
        const newSeed = kind === 'replace' ? nextSeed++ : secondIndex % 5;
        if (seedById.values().some((existingSeed) => existingSeed === newSeed)) continue;
        extractFiles({ [id]: createPage(newSeed) }, directory);
        seedById.set(id, newSeed);
      } else if (seed === undefined || id === otherId || seedById.size === 1) continue;
      else if (kind === 'swap' && otherSeed !== undefined) {
        swapPaths(directory, id, otherId);
        seedById.set(id, otherSeed).set(otherId, seed);
      } else {
        if (kind === 'delete') rmSync(join(directory, id));
        else renameSync(join(directory, id), join(directory, otherId));
        if (kind !== 'delete') seedById.set(otherId, seed);
        seedById.delete(id);
      }
    }
    project.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

describe('rescan keeps the label of a re-encoded image and does not transfer it to a different image', () => {
  const conversions: ((image: Sharp) => Sharp)[] = [
    (image) => image.jpeg({ quality: 40 }),
    (image) => image.webp({ effort: 0 }),
    (image) => image.resize(256).jpeg(),
    (image) => image.resize(224, 224, { fit: 'fill' }).png(),
    (image) => image.rotate(90).jpeg(),
    (image) => image.rotate(180).png(),
    (image) => image.withMetadata({ orientation: 8 }).jpeg(),
  ];
  const compositeOnPage = (input: Buffer) =>
    sharp({ create: { width: 640, height: 480, channels: 3, background: 'white' } })
      .composite([{ input, left: 100, top: 60 }])
      .png()
      .toBuffer();
  const drawLines = (seed: number) => {
    const random = new Random(seed);
    const strokes = Array.from({ length: 900 }, (_, index) => {
      const [x, y] = [(index % 60) * 7, 20 + Math.floor(index / 60) * 24];
      return random.nextInt(5) === 0 ? '' : `M${x} ${y}l${random.nextInt(6)} -9`;
    });
    const path = `<path d="${strokes.join('')}" stroke="black"/>`;
    return Buffer.from(`<svg width="440" height="380">${path}</svg>`);
  };

  test.for<[string, (photo: Buffer, index: number) => Promise<Buffer>]>([
    ['photos', async (photo) => photo],
    [
      'near-blank pages',
      async (photo) => compositeOnPage(await sharp(photo).resize(80).toBuffer()),
    ],
    ['pages of thin strokes', (_, index) => compositeOnPage(drawLines(index))],
  ])('%s', async ([, createImage], context) => {
    const count = conversions.length;
    const images = await Promise.all(readPhotos(context, 2 * count).map(createImage));
    const nameFiles = (files: Buffer[], offset = 0) =>
      Object.fromEntries(files.map((file, index) => [`${(index + offset) % count}.jpg`, file]));
    const directory = writeFiles(nameFiles(images.slice(0, count)));
    const project = await openLabeledProject(directory);

    writeFiles(nameFiles(images.slice(count)), directory);
    expect(await rescanProject(project)).toMatchObject({ added: count, removed: count });
    expect(new Set(Object.values(getLabelsById(project)))).toEqual(new Set([null]));
    expect([...matchIds(project.items, ['0.jpg'])]).toEqual([count]);

    const reencodedImages = conversions.map((convert, index) =>
      convert(sharp(images[index])).toBuffer(),
    );
    writeFiles(nameFiles(await Promise.all(reencodedImages), 1), directory);
    await rescanProject(project);
    const expected = conversions.map((_, index) => [`${(index + 1) % count}.jpg`, `${index}.jpg`]);
    expect(getLabelsById(project)).toEqual(Object.fromEntries(expected));
  });

  test('an image with a small added defect is a new item', async (context) => {
    const [photo] = readPhotos(context, 1);
    const directory = writeFiles({ 'part.jpg': photo });
    const project = await openLabeledProject(directory);
    const input = Buffer.from('<svg width="9" height="9"><rect width="9" height="9"/></svg>');
    writeFiles({ 'part.jpg': await sharp(photo).composite([{ input }]).toBuffer() }, directory);
    await rescanProject(project);
    expect(getLabelsById(project)).toEqual({ 'part.jpg': null });
  });
});

test('overwriting a file with the same size and mtime invalidates the caches', async () => {
  const directory = extractFiles({ 'a.pgm': createPage(0, 300), 'b.pgm': createPage(1, 300) });
  const project = await openLabeledProject(directory);
  const query = { size: 256, v: project.manifest.source.fingerprint };
  const firstResponse = await createImageResponse(project, 0, query);
  const etag = firstResponse.headers.get('ETag')!;
  expect(firstResponse.headers.get('Cache-Control')).toContain('no-cache');
  expect((await createImageResponse(project, 0, query, etag)).status).toBe(304);
  const firstBytes = await firstResponse.bytes();
  expect(await (await createImageResponse(project, 1, query)).bytes()).not.toEqual(firstBytes);

  extractFiles({ 'a.pgm': createPage(2, 300) }, directory);
  const secondResponse = await createImageResponse(project, 0, query, etag);
  expect(secondResponse.status).toBe(200);
  expect(await secondResponse.bytes()).not.toEqual(firstBytes);
  await refreshManifest(project);
  expect(project.manifest.source.fingerprint).not.toBe(query.v);
  expect(getLabelsById(project)).toEqual({ 'a.pgm': null, 'b.pgm': 'b.pgm' });
});

test('changing the last byte of a large file fails pixel reads and changes the fingerprint', async () => {
  const page = createPage(0, 800);
  const directory = extractFiles({ 'a.pgm': page });
  const initialDataset = await openScan(directory);
  extractFiles({ 'a.pgm': page.fill(0, page.length - 1) }, directory);
  await expect(initialDataset.readPixels()).rejects.toThrow('changed since the last scan');
  const rescannedDataset = await openScan(directory, {}, initialDataset);
  expect(rescannedDataset.manifest.source.fingerprint).not.toBe(
    initialDataset.manifest.source.fingerprint,
  );
});

test('reopening reads only the files that have changed', async () => {
  const directory = extractFiles(
    createPages(Array.from({ length: 20 }, (_, index) => `${index}.pgm`)),
  );
  const project = await openLabeledProject(directory);
  project.close();
  const spies = [
    vi.spyOn(fs, 'readSync'),
    vi.spyOn(fs, 'readFileSync'),
    vi.spyOn(fs.promises, 'readFile'),
  ];
  syncBuiltinESMExports();
  onTestFinished(() => (vi.restoreAllMocks(), syncBuiltinESMExports()));
  async function countBytesRead(): Promise<number> {
    vi.clearAllMocks();
    (await openTestProject(directory, project.directory)).close();
    const results = await Promise.all(
      spies.flatMap(({ mock }) => mock.results.map(({ value }) => value)),
    );
    return results.reduce((sum, result) => sum + (result?.length ?? result), 0);
  }
  const fileByteCount = createPage(0).length;
  expect(await countBytesRead()).toBeLessThan(fileByteCount);
  extractFiles(createPages(['new.pgm'], 50), directory);
  expect(Math.floor((await countBytesRead()) / fileByteCount)).toBe(1);
});

test('a label assigned before the file check follows its content through a rename', async () => {
  const ids = Array.from({ length: 60 }, (_, index) => `${index}.pgm`);
  const directory = extractFiles(createPages(ids));
  const project = await openTestProject(directory);
  const env = { cacheDirectory: project.cacheDirectory, report() {}, deadline: 0 };
  await project.updateManifest(() => scanSource(directory, {}, env));
  expect(project.manifest.source.uncheckedCount).toBe(10);
  applyTestEdit(project, { kind: 'label', items: [58], label: 'early' });
  await project.recordIdentities();
  swapPaths(directory, '58.pgm', '59.pgm');
  await rescanProject(project);
  expect(getLabelsById(project)).toMatchObject({ '58.pgm': null, '59.pgm': 'early' });
});

describe('a format-4 scan of files that share their sampled bytes', () => {
  const IDS = ['a/0.pgm', 'a/1.pgm', 'a/2.pgm', 'b/0.pgm'];

  async function openFormat4Project() {
    const directory = writeFiles(createPages(IDS));
    IDS.forEach((id, index) => utimesSync(join(directory, id), 1e9, 1e9 + index));
    const project = await openTestProject(directory);
    await project.updateManifest(async (manifest) => {
      const { source, ...rest } = structuredClone(manifest!);
      const details = source.details as Partial<DirectoryDetails>;
      expect(new Set(details.signatures).size).toBe(1);
      details.digests!.fill(0);
      details.statHashes!.fill(0);
      return { ...rest, source: { ...source, listingHash: 'format 4' } };
    });
    await labelWithIds(project);
    return { directory, project };
  }

  function moveByCopying(directory: string): string {
    const newDirectory = createTempDirectory();
    cpSync(directory, newDirectory, { recursive: true });
    rmSync(directory, { recursive: true });
    return newDirectory;
  }

  test('keeps labels when files and directories are renamed', async () => {
    const { directory, project } = await openFormat4Project();
    swapPaths(directory, 'a/1.pgm', 'a/2.pgm');
    swapPaths(directory, 'a', 'b');
    await rescanProject(project);
    expect(getLabelsById(project)).toEqual({
      'b/0.pgm': 'a/0.pgm',
      'b/2.pgm': 'a/1.pgm',
      'b/1.pgm': 'a/2.pgm',
      'a/0.pgm': 'b/0.pgm',
    });
  });

  test('keeps labels when the directory is copied', async () => {
    const { directory, project } = await openFormat4Project();
    await rescanDataset(project, { newPath: toReadablePath(moveByCopying(directory)) });
    expect(getLabelsById(project)).toEqual(Object.fromEntries(IDS.map((id) => [id, id])));
  });

  test('transfers no labels when files are renumbered and their timestamps change', async () => {
    const { directory, project } = await openFormat4Project();
    rmSync(join(directory, 'a/2.pgm'));
    writeFiles(createPages(['a/0.pgm', 'a/1.pgm'], 1), directory);
    await rescanProject(project);
    // New items have their directory's name as their label.
    expect(getLabelsById(project)).toEqual({
      'a/0.pgm': 'a',
      'a/1.pgm': 'a',
      'b/0.pgm': 'b/0.pgm',
    });
  });
});

test('info reports rescan changes and resolves the project of a moved directory', async (context) => {
  const photos = readPhotos(context, 6);
  const files = Object.fromEntries(
    photos.slice(0, 5).map((photo, index) => [`${index}.jpg`, photo]),
  );
  const [cli, directory, movedDirectory] = [
    createCli(),
    writeFiles(files),
    join(createTempDirectory(), 'moved'),
  ];
  const labelFile = join(
    writeFiles({ 'labels.csv': 'id,label\n0.jpg,x\n1.jpg,y\n' }),
    'labels.csv',
  );
  await cli.runJson('label', directory, '--from', labelFile);
  const rotatedImage = await sharp(photos[0]).rotate(90).toBuffer();
  writeFiles({ '0.jpg': rotatedImage, 'new.jpg': photos[5] }, directory);
  renameSync(join(directory, '1.jpg'), join(directory, 'renamed.jpg'));
  rmSync(join(directory, '2.jpg'));
  const { stdout } = await cli.run('info', directory);
  expect(stdout).toContain('1 added, 1 removed, 1 moved, 1 changed');
  expect(stdout).toContain('moved: 1.jpg → renamed.jpg');

  renameSync(directory, movedDirectory);
  rmSync(join(movedDirectory, '3.jpg'));
  expect(await cli.runJson('info', movedDirectory)).toMatchObject({
    labeled: 2,
    movedFrom: directory,
    changes: { added: 0, removed: 1, items: [{ kind: 'removed', id: '3.jpg' }] },
  });
  writeFiles(createPages(['0.pgm']), directory);
  expect(await cli.runJson('info', directory)).toMatchObject({ items: 1, labeled: 0 });
});
