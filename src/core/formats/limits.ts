import { InputError } from '../util/errors';
import { formatCount } from '../util/text';

const LIMITS = {
  pixels: { max: 250_000_000, unit: 'pixels in an image' },
  items: { max: 10_000_000, unit: 'items' },
  classes: { max: 10_000, unit: 'classes' },
  columns: { max: 100_000, unit: 'columns' },
  cells: { max: 250_000_000, unit: 'cells' },
  unpacked: { max: 32_000_000_000, unit: 'bytes when unpacked' },
  whole: { max: 1_000_000_000, unit: 'bytes to read at once' },
  text: { max: 500_000_000, unit: 'bytes of text' },
} as const;

type Limit = keyof typeof LIMITS;

export function getLimit(limit: Limit): number {
  return LIMITS[limit].max;
}

/**
 * Validates a count that a file header declares. Call it before allocating memory for that count.
 * @throws InputError if `declaredCount` exceeds the limit.
 */
export function assertWithinLimit(limit: Limit, declaredCount: number): void {
  const { max, unit } = LIMITS[limit];
  if (declaredCount <= max) return;
  throw new InputError(
    `it has ${formatCount(declaredCount)} ${unit}, and the limit is ${formatCount(max)}`,
  );
}
