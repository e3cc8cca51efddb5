declare module 'heic-decode' {
  interface HeicImage {
    width: number;
    height: number;
    /** Decodes to RGBA, with the orientation applied. */
    decode(): Promise<{ width: number; height: number; data: Uint8ClampedArray }>;
  }

  const library: {
    all(input: { buffer: Uint8Array }): Promise<HeicImage[] & { dispose(): void }>;
  };
  export default library;
}
