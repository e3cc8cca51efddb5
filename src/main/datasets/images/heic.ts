import { hasCompleteMediaBox } from '@core/formats/images/image-ends';
import { assertWithinLimit } from '@core/formats/limits';
import type { ImageFormat } from './image-format';
import { readBrands } from '@core/formats/images/image-header';

/** HEIC support. sharp reads the header, but has no HEVC decoder. */
export const heicFormat: ImageFormat = {
  extensions: ['heic', 'heif'],
  matches: (head) => /^(he[iv][cx]|m[is]f1)/.test(readBrands(head)),
  isComplete: hasCompleteMediaBox,
  async decode(bytes) {
    const { default: library } = await import('heic-decode');
    const images = await library.all({ buffer: bytes });
    try {
      assertWithinLimit('pixels', images[0].width * images[0].height);
      const { width, height, data } = await images[0].decode();
      const samples = { width, height, channels: 4, values: new Uint8Array(data.buffer) };
      return { samples, shape: { width, height, channels: 3 } };
    } finally {
      images.dispose();
    }
  },
};
