import type { Progress } from '@core/util/progress';
import type { Workers } from '@core/math/context';
import type { IntensityWindow } from '@core/formats/images/intensity-window';
import type { PerceptualSignature } from '@core/formats/images/perceptual-signature';
import type { ArrayManifest } from './arrays/parts';
import type { DirectoryManifest } from './image-directory/details';
import type { ListingEnv } from './listing';
import type { TableManifest } from './tables/details';
import type { TypedManifest } from './typed-manifest';

/** The result of the last scan of a dataset. The project stores it. */
export type DatasetManifest = TypedManifest<SourceInfo>;

/** Discriminated by `kind`. */
export type SourceInfo = (ArrayManifest | DirectoryManifest | TableManifest)['source'];

export type SourceKind = SourceInfo['kind'];

/** Narrows the manifest's type, which a check of `manifest.source.kind` does not do. */
export function hasSourceKind<Kind extends SourceKind>(
  manifest: DatasetManifest | undefined,
  kind: Kind,
): manifest is TypedManifest<Extract<SourceInfo, { kind: Kind }>> {
  return manifest?.source.kind === kind;
}

export interface ScanEnv extends ListingEnv {
  /** Set for a rescan, in which items keep their keys. */
  previous?: DatasetManifest;
  /** For a rescan of image files: the content identities of the edited items. */
  identities?: ImageIdentities;
  /** Replaces the measured window, so that new images are read as a model's training images were. */
  intensityWindow?: IntensityWindow;
}

/** The source properties that are known before a scan. */
export type ScanTarget = Pick<
  SourceInfo,
  'path' | 'name' | 'listingHash' | 'options' | 'intensityWindow'
>;

export interface ReaderEnv {
  cacheDirectory: string;
  workers: Workers;
  report(progress: Progress): void;
  /** Table fields to exclude from the features. */
  excludedFields: string[];
}

/** The content of an item's file when the user first edited the item. */
export interface ImageIdentity {
  digest: number;
  /** Null if the file could not be decoded, or was gone before it could be read. */
  signature: PerceptualSignature | null;
}

/** The identities of a project's edited items. */
export interface ImageIdentities {
  /** Null for an edited item that has no identity yet, and undefined for an unedited one. */
  get(key: number): ImageIdentity | null | undefined;
}
