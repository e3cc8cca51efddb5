import { expect, test } from 'vitest';
import { createMatrixView } from '@core/math/matrix/matrix';
import { Random } from '@core/math/random';
import { auto } from '@core/models/auto/auto';
import { createTestContext } from '../../../helpers/context';

const COLUMN_COUNT = 12;

/** Creates five rows per patient. The rare class has a larger variance, so needs a nonlinear model. */
function createPatients(patientCount: number, random: Random) {
  const groups = Int32Array.from({ length: 5 * patientCount }, (_, row) => row / 5);
  const labels = groups.map((patient) => Number(patient % 100 < 3));
  const centers = Array.from({ length: patientCount }, (_, patient) =>
    Array.from({ length: COLUMN_COUNT }, (_, column) =>
      labels[5 * patient] ? 2 * random.normal() + Number(column < 4) : random.normal(),
    ),
  );
  const values = [...groups].flatMap((patient) =>
    centers[patient].map((value) => value + 0.5 * random.normal()),
  );
  return {
    features: createMatrixView(Float32Array.from(values), COLUMN_COUNT),
    labels,
    groups,
    classes: ['well', 'ill'],
  };
}

test('auto recalls a rare class when only the inner splits are small enough for an exact fit', async () => {
  const random = new Random(1);
  const [trainingSet, testSet] = [createPatients(600, random), createPatients(600, random)];
  const context = createTestContext();
  const { predicted } = await auto.score(
    await auto.fit(trainingSet, {}, context),
    testSet.features,
    context,
  );
  const recalls = [0, 1].map((label) => {
    const classPredictions = predicted.filter((_, row) => testSet.labels[row] === label);
    return (
      classPredictions.filter((prediction) => prediction === label).length / classPredictions.length
    );
  });
  expect(Math.min(...recalls)).toBeGreaterThan(0.75);
});
