import fs, { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { copyVisualCppRuntime } from '../../../../scripts/copy-visual-cpp-runtime';
import { createTempDirectory } from '../../../helpers/files';

test('an atomic write retries a rename after EPERM on Windows and throws immediately on Linux', async () => {
  const [renameSync, rename] = [vi.spyOn(fs, 'renameSync'), vi.spyOn(fs, 'rename')];
  onTestFinished(() => void vi.restoreAllMocks());
  const permissionError = Object.assign(new Error('blocked'), { code: 'EPERM' });
  const throwPermissionError = () => {
    throw permissionError;
  };
  // The retry library binds the functions of node:fs as it loads.
  const { writeFileAtomic, writeFileAtomicSync } = await import('@main/platform/files');
  const file = join(createTempDirectory(), 'labels.csv');
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');

  renameSync
    .mockImplementationOnce(throwPermissionError)
    .mockImplementationOnce(throwPermissionError);
  writeFileAtomicSync(file, 'first');
  expect(readFileSync(file, 'utf8')).toBe('first');
  rename.mockImplementationOnce((_from, _to, callback) => callback(permissionError));
  await writeFileAtomic(file, 'second', {});
  expect([renameSync.mock.calls.length, rename.mock.calls.length]).toEqual([3, 2]);

  platform.mockReturnValue('linux');
  renameSync.mockImplementationOnce(throwPermissionError);
  expect(() => writeFileAtomicSync(file, 'third')).toThrow('blocked');
  expect(readFileSync(file, 'utf8')).toBe('second');
});

test('copyVisualCppRuntime copies every Visual C++ library that ONNX Runtime imports', () => {
  const [binaryDirectory, systemDirectory] = [createTempDirectory(), createTempDirectory()];
  cpSync('node_modules/onnxruntime-node/bin/napi-v6/win32/x64', binaryDirectory, {
    recursive: true,
  });
  expect(() => copyVisualCppRuntime(binaryDirectory, systemDirectory)).toThrow(
    /msvcp140\.dll is not in .+ Install/,
  );
  const expectedLibraries = [
    'msvcp140',
    'msvcp140_1',
    'msvcp140_atomic_wait',
    'vcruntime140',
    'vcruntime140_1',
  ];
  for (const name of [...expectedLibraries, 'vcruntime140d'])
    writeFileSync(join(systemDirectory, `${name}.dll`), '');
  copyVisualCppRuntime(binaryDirectory, systemDirectory);
  expect(readdirSync(binaryDirectory).filter((name) => name.includes('140'))).toEqual(
    expectedLibraries.map((name) => `${name}.dll`),
  );
});
