import { isImageName } from './images/formats';

/** Always validated, to estimate the median image shape. */
const MIN_VALIDATED_IMAGE_COUNT = 50;
/**
 * More images than this cannot be validated within the timeout, so the rest are skipped
 * immediately.
 */
const MAX_VALIDATED_IMAGE_COUNT = 10_000;
/**
 * Time limit for file validation in an interactive scan. A background job validates the remaining
 * files.
 */
const INTERACTIVE_SCAN_TIMEOUT_MS = 700;

/**
 * Returns the deadline of an interactive operation that starts now, on the `performance.now()`
 * clock.
 */
export function getInteractiveDeadline(): number {
  return performance.now() + INTERACTIVE_SCAN_TIMEOUT_MS;
}

export function exceedsInteractiveLimit(fileCount: number): boolean {
  return fileCount > MAX_VALIDATED_IMAGE_COUNT;
}

/**
 * Decides which image files a scan accepts by extension alone, without validation, to meet its
 * deadline.
 */
export class ScanTimeBudget {
  private imageCount = 0;

  constructor(private readonly deadline: number = Infinity) {}

  /** Whether to skip validation of the file. Call it once per file, since it counts the images. */
  shouldSkip(name: string): boolean {
    if (this.deadline === Infinity || !isImageName(name)) return false;
    if (++this.imageCount <= MIN_VALIDATED_IMAGE_COUNT) return false;
    return exceedsInteractiveLimit(this.imageCount) || performance.now() > this.deadline;
  }
}
