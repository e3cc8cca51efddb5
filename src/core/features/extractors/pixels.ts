import type { ImageShape } from '../../data/image';
import type { ImageReader } from '../../data/dataset-reader';
import type { FeatureExtractor } from '../step';
import { imageShapeCodec, createShapeNotes, sizeOptionsSchema, type SizeOptions } from './shape';

const MAX_NATIVE_PIXEL_COUNT = 2 ** 15;
const DEFAULT_SIZE = 32;

export const pixels: FeatureExtractor<SizeOptions, ImageShape, ImageReader> = {
  name: 'pixels',
  title: 'Pixels',
  summary: 'The values of the pixels, in color if the images are.',
  options: sizeOptionsSchema,
  codec: imageShapeCodec,
  reads: 'images',
  fit: async (reader, _keys, { size }) => resolveImageShape(reader, size),
  read: (shape, reader, keys, context) =>
    context.measurePhase('load', () => reader.read(keys, shape)),
  getPixelShape: (shape) => shape,
  getNotes: createShapeNotes,
};

export const gray: typeof pixels = {
  ...pixels,
  name: 'gray',
  title: 'Gray pixels',
  summary: 'The brightness of the pixels.',
  fit: async (reader, _keys, { size }) => ({ ...resolveImageShape(reader, size), channels: 1 }),
};

function resolveImageShape(
  { medianShape, hasUniformSize }: ImageReader,
  size?: number,
): ImageShape {
  if (!size && hasUniformSize && medianShape.width * medianShape.height <= MAX_NATIVE_PIXEL_COUNT)
    return medianShape;
  return { ...medianShape, width: size ?? DEFAULT_SIZE, height: size ?? DEFAULT_SIZE };
}
