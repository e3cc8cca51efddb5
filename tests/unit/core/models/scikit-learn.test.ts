import { expect, test } from 'vitest';
import fixture from '../../../fixtures/models.json';
import {
  createFloatMatrix,
  computeMaxAbsError,
  trainModel,
  createTrainingSet,
} from '../../../helpers/models';

test.each(fixture.cases)(
  '$model (strategy $strategy) matches the probabilities of scikit-learn on $set',
  async ({ set: datasetName, model, strategy, probabilities }) => {
    const dataset = fixture.sets[datasetName as keyof typeof fixture.sets];
    const { score } = await trainModel(
      model,
      createTrainingSet(createFloatMatrix(dataset.train), dataset.labels),
      strategy,
    );
    const { kind, values } = await score(createFloatMatrix(dataset.test));
    expect(kind).toBe('probability');
    // Logistic regression stops at a tolerance. The others have a closed form.
    const tolerance = model.startsWith('logistic') ? 2e-3 : 2e-6;
    expect(computeMaxAbsError(values, probabilities)).toBeLessThan(tolerance);
  },
);
