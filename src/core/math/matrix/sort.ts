import { gatherValues, range } from './indices';

const DIGIT_BITS = 11;
const RADIX = 2 ** DIGIT_BITS;
const SIGN_BIT = 1 << 31;

/**
 * Returns `indices` stably sorted by ascending `getValue(index)`. It is a radix sort on the float64
 * bits, several times faster than a comparison sort for a million values.
 */
export function sortByValue(indices: Int32Array, getValue: (index: number) => number): Int32Array {
  const [lowWords, highWords] = [new Int32Array(indices.length), new Int32Array(indices.length)];
  const bits = new DataView(new ArrayBuffer(8));
  for (let index = 0; index < indices.length; index++) {
    // Adding 0 turns −0 into 0. The bit flips make unsigned word order match numeric order.
    bits.setFloat64(0, getValue(indices[index]) + 0, true);
    const highWord = bits.getInt32(4, true);
    highWords[index] = highWord ^ ((highWord >> 31) | SIGN_BIT);
    lowWords[index] = bits.getInt32(0, true) ^ (highWord >> 31);
  }
  const lowWordOrder = sortByWords(range(indices.length), lowWords);
  return gatherValues(indices, sortByWords(lowWordOrder, gatherValues(highWords, lowWordOrder)));
}

/** Sorts `order` by the parallel array `words`, compared as unsigned. Overwrites both arrays. */
function sortByWords(order: Int32Array, words: Int32Array): Int32Array {
  let scratchOrder: Int32Array = new Int32Array(order.length);
  let scratchWords: Int32Array = new Int32Array(order.length);
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    sortByDigit(order, words, shift, scratchOrder, scratchWords);
    [order, scratchOrder, words, scratchWords] = [scratchOrder, order, scratchWords, words];
  }
  return order;
}

/** Runs one counting sort pass, on the digit at bit offset `shift`. */
function sortByDigit(
  order: Int32Array,
  words: Int32Array,
  shift: number,
  targetOrder: Int32Array,
  targetWords: Int32Array,
): void {
  const starts = new Int32Array(RADIX + 1);
  for (let index = 0; index < words.length; index++)
    starts[((words[index] >>> shift) & (RADIX - 1)) + 1]++;
  for (let digit = 0; digit < RADIX; digit++) starts[digit + 1] += starts[digit];
  for (let index = 0; index < words.length; index++) {
    const targetIndex = starts[(words[index] >>> shift) & (RADIX - 1)]++;
    targetOrder[targetIndex] = order[index];
    targetWords[targetIndex] = words[index];
  }
}
