import { encode } from 'fast-png';
import sharp from 'sharp';
import { Random } from '@core/math/random';

export const IMAGE_SIZE = 6;

/** Creates small noisy RGB PNGs whose classes differ slightly in tint, and their pixels by id. */
export function createTintedImages(classes: string[], countPerClass: number, seed = 0) {
  const random = new Random(seed);
  const pixels = new Map<string, Uint8Array>();
  classes.forEach((name, label) => {
    for (let imageIndex = 0; imageIndex < countPerClass; imageIndex++) {
      const data = new Uint8Array(IMAGE_SIZE * IMAGE_SIZE * 3).map(
        (_, index) => random.nextInt(200) + (index % 3 === label % 3 ? 25 : 0),
      );
      pixels.set(`${name}/${imageIndex}.png`, data);
    }
  });
  const files = Object.fromEntries(
    [...pixels].map(([id, data]) => [
      id,
      encode({ width: IMAGE_SIZE, height: IMAGE_SIZE, channels: 3, data }),
    ]),
  );
  return { files, pixels };
}

/** Creates the tinted images as JPEG files, which exercise the decoding path of photos. */
export async function createTintedJpegs(classes: string[], countPerClass: number) {
  const photos: Record<string, Uint8Array> = {};
  for (const [id, png] of Object.entries(createTintedImages(classes, countPerClass).files)) {
    photos[id.replace(/png$/, 'jpg')] = await sharp(png).resize(48).jpeg().toBuffer();
  }
  return photos;
}
