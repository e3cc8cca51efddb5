import type { Phase } from '../util/progress';
import type { MathContext } from '../math/context';
import type { FeatureCache } from './cache';
import type { OnnxModel } from './embeddings/onnx-model';

/** The services that the host process provides to long-running computations. */
export interface ComputeContext extends MathContext {
  models: OnnxModelProvider;
  /** Lasts for the lifetime of the process, so that later jobs reuse computed features. */
  cache: FeatureCache;
  /** Memory limit for one computation, in bytes. */
  memoryLimitBytes: number;
  /** The same seed gives the same result. */
  seed: number;
  /** Adds the duration of `operation` to `phase`, excluding the time spent in nested phases. */
  measurePhase<T>(phase: Phase, operation: () => Promise<T>): Promise<T>;
}

/** The options of a feature step that loads a model file. */
export type ModelSettings = { model: string } & Record<string, string | number | undefined>;

export interface OnnxModelProvider {
  open(file: string): Promise<OnnxModel>;
  /** Adds the model to the backbones that are listed in every project. */
  saveBackbone(settings: ModelSettings): void;
}
