import { z } from 'zod';
import { getRow, getValueScale } from '@core/math/matrix/matrix';
import { computeClassMoments } from '@core/models/class-moments';
import { createScores, type Classifier } from '@core/models/classifier';
import { createObjectCodec } from '@core/util/codec';

// Options arrive as text. Their descriptions appear in the Train form and in the reference.
const options = z.object({
  p: z.coerce.number().min(1).default(2).describe('The exponent of the Minkowski distance'),
});

interface CentroidModel {
  /** Row-major, of shape [classCount, columnCount]. */
  means: Float64Array;
  exponent: number;
}

export const nearestCentroid: Classifier<z.output<typeof options>, CentroidModel> = {
  name: 'centroid',
  title: 'Nearest centroid',
  summary: 'Predicts the class whose mean is nearest.',
  options,
  // Maps each property to its stored key, which must never change.
  codec: createObjectCodec({ means: 'means', exponent: 'exponent' }),
  fit: async (data, { p }) => ({ means: computeClassMoments(data).means, exponent: p }),
  async score({ means, exponent }, features) {
    const classCount = means.length / features.columnCount;
    // Pixel features are bytes, which this factor scales to the range 0 to 1.
    const scale = getValueScale(features);
    const scores = new Float64Array(features.rowCount * classCount);
    for (let rowIndex = 0; rowIndex < features.rowCount; rowIndex++) {
      const row = getRow(features, rowIndex);
      for (let classIndex = 0; classIndex < classCount; classIndex++) {
        for (let columnIndex = 0; columnIndex < row.length; columnIndex++) {
          const difference =
            row[columnIndex] * scale - means[classIndex * row.length + columnIndex];
          scores[rowIndex * classCount + classIndex] -= Math.abs(difference) ** exponent;
        }
      }
    }
    return createScores('score', scores, classCount);
  },
};
