import { computeExtent } from '../../math/matrix/indices';

/** Coordinates in the unit square, with y pointing up. */
export interface Points {
  x: Float32Array;
  y: Float32Array;
}

/** The projected coordinates of items, in ascending key order. */
export interface ProjectedPoints extends Points {
  keys: Int32Array;
}

export interface Point {
  x: number;
  y: number;
}

/** The data values that map to 0 and 1 on an axis. */
export type AxisDomain = [low: number, high: number];

/** The padding at each end of an axis, as a fraction of the value range. */
const MARGIN = 0.05;

/** Scales `values` linearly into [0, 1], with a margin at both ends. */
export function scaleToUnitInterval(values: Float64Array): {
  coordinates: Float32Array;
  domain: AxisDomain;
} {
  const [min, max] = computeExtent(values);
  const margin = MARGIN * (max - min || Math.abs(max) || 1);
  const [low, high] = [min - margin, max + margin];
  const coordinates = new Float32Array(values.map((value) => (value - low) / (high - low)));
  return { coordinates, domain: [low, high] };
}

/** Packs `keys`, `x` and `y` into one buffer, which is much faster to store and send than JSON. */
export function encodePoints({ keys, x, y }: ProjectedPoints): ArrayBuffer {
  const buffer = new ArrayBuffer(3 * keys.byteLength);
  const views = decodePoints(buffer);
  views.keys.set(keys);
  views.x.set(x);
  views.y.set(y);
  return buffer;
}

/** Returns views of a buffer from `encodePoints`, without copying. */
export function decodePoints(buffer: ArrayBuffer): ProjectedPoints {
  const arrayByteLength = buffer.byteLength / 3;
  const pointCount = arrayByteLength / Int32Array.BYTES_PER_ELEMENT;
  return {
    keys: new Int32Array(buffer, 0, pointCount),
    x: new Float32Array(buffer, arrayByteLength, pointCount),
    y: new Float32Array(buffer, 2 * arrayByteLength, pointCount),
  };
}
