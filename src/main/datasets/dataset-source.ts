import type { RawImage } from '@core/data/image';
import type { DatasetReader } from '@core/data/dataset-reader';
import type { ReaderEnv } from './manifest';

/**
 * Access to the items of one manifest. Each source kind implements the methods that apply to it.
 */
export interface DatasetSource {
  createReader(env: ReaderEnv): DatasetReader;
  /** Reads an image with its longest side at most `size` pixels. Undefined for tabular sources. */
  readImage?(key: number, cacheDirectory: string, size: number): Promise<RawImage>;
  /**
   * Reads images at full size. Returns an empty array unless all are known to have
   * `source.imageSize`.
   */
  readUniformImages?(keys: Int32Array, cacheDirectory: string): Promise<RawImage[]>;
  /** Undefined for sources that store several items per file. */
  getFile?(key: number): ItemFile;
  /** Undefined for image sources. */
  getCells?(key: number): Cell[];
}

export interface ItemFile {
  path: string;
  /** The content digest at the last scan, or 0 if the file is unchecked. */
  digest: number;
  /** For an unchecked file, the pixel count of the median shape. */
  pixelCount: number;
  /** Whether the file of a present item has been written or replaced since the scan. */
  isStale(): boolean;
}

export interface Cell {
  name: string;
  value: string | null;
}
