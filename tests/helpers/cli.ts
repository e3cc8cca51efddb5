import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import Papa from 'papaparse';
import { expect } from 'vitest';
import { createTempDirectory } from './files';

export const CLI_PATH = resolve('out/main/cli.js');

/** Creates a runner for the built CLI, with `home` as its OFFDIAG_HOME. */
export function createCli(
  home = createTempDirectory(),
  [program, ...leadingArgs] = [process.execPath, CLI_PATH],
  parentEnv = process.env,
  cwd = process.cwd(),
) {
  const env = { ...parentEnv, OFFDIAG_HOME: home };

  function run(...args: string[]) {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolveResult) => {
      execFile(
        program,
        [...leadingArgs, ...args],
        { cwd, env, maxBuffer: 2 ** 28 },
        (error, stdout, stderr) =>
          resolveResult({ code: error ? Number(error.code) : 0, stdout, stderr }),
      );
    });
  }

  /** Runs a command with --json, asserts exit code 0 and an empty stderr, and parses stdout. */
  async function runJson(...args: string[]) {
    const { code, stdout, stderr } = await run(...args, '--json');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return JSON.parse(stdout);
  }

  /** Runs a command with --json, asserts exit code 2, and returns its one-line error message. */
  async function runExpectingError(...args: string[]) {
    const { code, stdout, stderr } = await run(...args, '--json');
    expect({ code, stdout, stderr }).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/^offdiag: .+\n$/),
    });
    return stderr;
  }

  return { home, env, run, runJson, runExpectingError };
}

export function readCsv(file: string) {
  return Papa.parse<Record<string, string>>(readFileSync(file, 'utf8'), {
    header: true,
    skipEmptyLines: true,
  }).data;
}
