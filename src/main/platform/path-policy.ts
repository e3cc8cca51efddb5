import type { RecentProject } from '@core/contracts/types';
import type { Sweep } from '@core/training/sweep';
import { InputError } from '@core/util/errors';
import type { StepConfig } from '@core/util/component-config';

declare const permission: unique symbol;

/** A value that has passed a `PathPolicy`. The brand exists only at compile time. */
type Branded<Value, Permission extends string> = Value & { readonly [permission]: Permission };

export type ReadablePath = Branded<string, 'read'>;
export type WritablePath = Branded<string, 'write'>;
export type AuthorizedProjectId = Branded<string, 'project'>;

/** A configuration with feature steps, which may name model files. */
export interface FeatureConfig {
  /** Text if the steps are not part of a run configuration. */
  features: StepConfig[] | string;
}

/** The brand is on `features`, so a copy with other steps is no longer authorized. */
export type Authorized<Config extends FeatureConfig> = Config & {
  features: Branded<Config['features'], 'models'>;
};

export type AuthorizedSweep = Sweep & {
  runConfig: Authorized<Sweep['runConfig']>;
  values: Branded<string[], 'models'>;
};

/** A path that the policy rejects. The API responds with status 403. */
export class AccessDeniedError extends InputError {}

/** The decisions of a policy. Each `assert` method throws to deny access. */
export interface AccessRules {
  assertReadable(path: string): void;
  assertWritable(path: string): void;
  /** With `sweep`, also for each configuration that results from setting its option. */
  assertModelFilesReadable(config: FeatureConfig, sweep?: Sweep): void;
  assertProjectAccessible(projectId: string): void;
  filterProjects(projects: RecentProject[]): RecentProject[];
}

/**
 * The only source of branded values. Services accept no others, so a path or project id from a
 * request cannot reach the disk unchecked. Each `authorize` method returns its argument unchanged.
 */
export class PathPolicy {
  /** @param rules Null allows everything. */
  constructor(private readonly rules: AccessRules | null) {}

  /** @throws AccessDeniedError */
  authorizeRead(path: string): ReadablePath {
    this.rules?.assertReadable(path);
    return path as ReadablePath;
  }

  /** @throws AccessDeniedError */
  authorizeWrite(path: string): WritablePath {
    this.rules?.assertWritable(path);
    return path as WritablePath;
  }

  /** @throws AccessDeniedError if a feature step names a model file that may not be read. */
  authorizeFeatures<Config extends FeatureConfig>(config: Config): Authorized<Config> {
    this.rules?.assertModelFilesReadable(config);
    return config as Authorized<Config>;
  }

  /** @throws AccessDeniedError if the steps name such a file with any of the swept values. */
  authorizeSweep(sweep: Sweep): AuthorizedSweep {
    this.rules?.assertModelFilesReadable(sweep.runConfig, sweep);
    return sweep as AuthorizedSweep;
  }

  /** @throws NotFoundError, whether or not a project that is denied exists. */
  authorizeProject(projectId: string): AuthorizedProjectId {
    this.rules?.assertProjectAccessible(projectId);
    return projectId as AuthorizedProjectId;
  }

  filterProjects(projects: RecentProject[]): RecentProject[] {
    return this.rules?.filterProjects(projects) ?? projects;
  }
}

/** For the desktop app and the command line, where only the user names paths. */
export const allowAllPolicy = new PathPolicy(null);
