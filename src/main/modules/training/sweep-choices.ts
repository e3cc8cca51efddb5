import { join } from 'node:path';
import type { RunConfig } from '@core/training/run-config';
import { usesSweepChoice, type SweepChoice } from '@core/training/sweep-holdout';
import { computeShortHash } from '../../platform/hash';
import { serializeCbor, readCborFile } from '../../platform/cbor';
import { SWEEPS_FILE } from '../../platform/project-paths';
import type { Project } from '../../project/project';
import { writeFileAtomicSync } from '../../platform/files';
import { sweepChoicesCodec } from '../../storage/codecs/run-files';

/** Returns the stored sweeps whose best value `runConfig` uses. */
export function findSweepChoices(project: Project, runConfig: RunConfig): SweepChoice[] {
  return readSweepChoices(project).filter((choice) => usesSweepChoice(runConfig, choice));
}

/** Records a sweep's result, so that no later run scores its best value on `choice.keys`. */
export function storeSweepChoice(project: Project, choice: SweepChoice): void {
  const choices = new Map(
    [...readSweepChoices(project), choice].map((entry) => {
      const { owner, option, value, label, keys } = entry;
      return [computeShortHash([owner, option, value, label], keys), entry];
    }),
  );
  writeFileAtomicSync(
    join(project.directory, SWEEPS_FILE),
    serializeCbor(sweepChoicesCodec, [...choices.values()]),
  );
}

function readSweepChoices({ directory }: Project): SweepChoice[] {
  return readCborFile(sweepChoicesCodec, join(directory, SWEEPS_FILE)) ?? [];
}
