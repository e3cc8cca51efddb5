/** Applies softmax in place to each row of `values`, logits of shape [rowCount, columnCount]. */
export function softmaxRows(values: Float64Array, columnCount: number): Float64Array {
  for (let start = 0; start < values.length; start += columnCount) {
    const end = start + columnCount;
    let maxLogit = -Infinity;
    for (let index = start; index < end; index++)
      if (values[index] > maxLogit) maxLogit = values[index];
    let total = 0;
    for (let index = start; index < end; index++)
      total += values[index] = Math.exp(values[index] - maxLogit);
    for (let index = start; index < end; index++) values[index] /= total;
  }
  return values;
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function logSigmoid(logOdds: number): number {
  return Math.min(logOdds, 0) - Math.log1p(Math.exp(-Math.abs(logOdds)));
}
