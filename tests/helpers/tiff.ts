interface TiffOptions {
  /** The samples of the one color that fills the image. */
  pixel: number[];
  /** 1 is gray, 2 is RGB and 5 is CMYK. */
  photometric: number;
  /** For each band past the colors: 0 is unspecified, 1 premultiplied alpha and 2 alpha. */
  extraSamples?: number[];
  bitDepth?: 8 | 16;
}

export const TIFF_SIZE = 16;

/** Writes an uncompressed little-endian TIFF with any band layout. */
export function createTiff({ pixel, photometric, extraSamples = [], bitDepth = 8 }: TiffOptions) {
  const encodeShorts = (values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  const samples = new Array(TIFF_SIZE ** 2).fill(pixel).flat();
  const data = bitDepth === 8 ? Buffer.from(samples) : encodeShorts(samples);
  const tags = Object.entries({
    256: [TIFF_SIZE],
    257: [TIFF_SIZE],
    258: pixel.map(() => bitDepth),
    262: [photometric],
    273: [8],
    277: [pixel.length],
    279: [data.length],
    338: extraSamples,
  }).filter(([, values]) => values.length > 0);
  let body = data;
  const entries = tags.map(([tag, values]) => {
    const field = values.length <= 2 ? [values[0], values[1] ?? 0] : [8 + body.length, 0];
    if (values.length > 2) body = Buffer.concat([body, encodeShorts(values)]);
    return encodeShorts([Number(tag), 3, values.length, 0, ...field]);
  });
  const header = encodeShorts([0x4949, 42, 8 + body.length, 0]);
  return Buffer.concat([
    header,
    body,
    encodeShorts([tags.length]),
    ...entries,
    encodeShorts([0, 0]),
  ]);
}
