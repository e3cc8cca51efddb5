import type { ImageShape } from '../../data/image';
import { toDataView } from '../../math/matrix/matrix';
import { getImageByteLength } from '../../formats/images/pixels';
import { Random } from '../../math/random';

export const SKETCH_DIMS = 32;
/** Offset between the sketch dimensions of vertically adjacent cells. */
const ROW_STRIDE = 8;
/** In pixels. A row of a cell is then one 32-bit word for each channel. */
const CELL_SIDE = 4;

/**
 * Reduces each image to a count sketch (Charikar et al., 2002) of its cell means, minus the image's
 * mean. The distance between two sketches estimates the root mean square difference of the cells,
 * in gray levels. Adjacent cells never share a dimension, so a local difference, such as one word
 * on a page, cannot cancel out.
 * @param pixels Consecutive images of `shape`.
 * @returns Row-major array of shape [imageCount, SKETCH_DIMS].
 */
export function computeSketches(pixels: Uint8Array, shape: ImageShape): Float32Array {
  const imageBytes = getImageByteLength(shape);
  const imageCount = pixels.length / imageBytes;
  const columnCount = Math.ceil(shape.width / CELL_SIDE);
  const cellCount = columnCount * Math.ceil(shape.height / CELL_SIDE);
  const cellSums = new Int32Array(cellCount);
  const random = new Random(0);
  const scale = 1 / (CELL_SIDE ** 2 * shape.channels * Math.sqrt(cellCount));
  const weights = Float32Array.from(cellSums, () => (random.nextInt(2) ? scale : -scale));
  const dims = cellSums.map((_, cell) => {
    const [x, y] = [cell % columnCount, Math.floor(cell / columnCount)];
    return (x + y * ROW_STRIDE) % SKETCH_DIMS;
  });
  // The sketch of a uniform image of value 1, by which the mean is subtracted.
  const unitSketch = new Float64Array(SKETCH_DIMS);
  sumCells(toDataView(new Uint8Array(imageBytes).fill(1)), 0, shape, cellSums);
  projectCells(cellSums, weights, dims, unitSketch);

  const view = toDataView(pixels);
  const sketch = new Float64Array(SKETCH_DIMS);
  const sketches = new Float32Array(imageCount * SKETCH_DIMS);
  for (let imageIndex = 0; imageIndex < imageCount; imageIndex++) {
    sumCells(view, imageIndex * imageBytes, shape, cellSums);
    const mean = projectCells(cellSums, weights, dims, sketch) / imageBytes;
    for (let dim = 0; dim < SKETCH_DIMS; dim++) {
      sketches[imageIndex * SKETCH_DIMS + dim] = sketch[dim] - mean * unitSketch[dim];
    }
  }
  return sketches;
}

/** Writes into `cellSums` the sum of each cell's bytes, for the image at byte `offset` of `view`. */
function sumCells(view: DataView, offset: number, shape: ImageShape, cellSums: Int32Array): void {
  const lineBytes = shape.width * shape.channels;
  const cellBytes = CELL_SIDE * shape.channels;
  for (let top = 0, cell = 0; top < shape.height; top += CELL_SIDE) {
    const lineCount = Math.min(CELL_SIDE, shape.height - top);
    const lineEnd = offset + (top + 1) * lineBytes;
    for (let start = lineEnd - lineBytes; start < lineEnd; start += cellBytes) {
      const end = Math.min(start + cellBytes, lineEnd);
      // Two 16-bit sums in one integer.
      let lanes = 0;
      let index = start;
      for (; lineCount === CELL_SIDE && index + 4 <= end; index += 4) {
        lanes +=
          addBytePairs(view.getInt32(index, true)) +
          addBytePairs(view.getInt32(index + lineBytes, true)) +
          addBytePairs(view.getInt32(index + 2 * lineBytes, true)) +
          addBytePairs(view.getInt32(index + 3 * lineBytes, true));
      }
      for (; index < end; index++) {
        for (let line = 0; line < lineCount; line++)
          lanes += view.getUint8(index + line * lineBytes);
      }
      cellSums[cell++] = (lanes & 0xffff) + (lanes >> 16);
    }
  }
}

function addBytePairs(word: number): number {
  return (word & 0x00ff00ff) + ((word >> 8) & 0x00ff00ff);
}

/** Overwrites `sketch`, and returns the sum of all cells. */
function projectCells(
  cellSums: Int32Array,
  weights: Float32Array,
  dims: Int32Array,
  sketch: Float64Array,
): number {
  let total = 0;
  sketch.fill(0);
  for (let cell = 0; cell < cellSums.length; cell++) {
    total += cellSums[cell];
    sketch[dims[cell]] += weights[cell] * cellSums[cell];
  }
  return total;
}
