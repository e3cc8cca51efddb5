import { z } from 'zod';
import type { ImageShape } from '../../data/image';
import { createObjectCodec } from '../../util/codec';
import { type Note, createNote } from '../../util/notes';

export const sizeOptionsSchema = z.object({
  size: z.coerce
    .number()
    .int()
    .min(1)
    .max(512)
    .optional()
    .describe('The side of the square to which images are resized. By default it suits the images'),
});

export type SizeOptions = z.output<typeof sizeOptionsSchema>;

export const imageShapeCodec = createObjectCodec<ImageShape>({
  width: 'width',
  height: 'height',
  channels: 'channels',
});

export function createShapeNotes({ width, height, channels }: ImageShape): Note[] {
  return [createNote('image-shape', width, height, channels)];
}
