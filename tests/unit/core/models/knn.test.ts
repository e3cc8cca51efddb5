import { expect, test } from 'vitest';
import { createVoteGetter, type KnnModel } from '@core/models/knn/knn';
import { formatNote } from '@core/util/notes';
import { createTestContext } from '../../../helpers/context';
import { createFloatMatrix, trainModel, createTrainingSet } from '../../../helpers/models';

const collinearSet = createTrainingSet(
  createFloatMatrix([[1], [-2], [3], [6], [9]]),
  [0, 1, 1, 0, 0],
);

test('knn breaks a tie by total distance and reports the voters and tied classes', async () => {
  const { model, score } = await trainModel('knn:k=4', collinearSet);
  const origin = createFloatMatrix([[0]]);
  expect(await score(origin)).toMatchObject({
    values: Float64Array.of(0.5, 0.5),
    predicted: Int32Array.of(1),
  });
  const vote = (await createVoteGetter(model as KnnModel, origin, createTestContext()))(0);
  expect(vote.neighbors.map(({ row, distance }) => [row, distance])).toEqual([
    [0, 1],
    [1, 2],
    [2, 3],
    [3, 6],
  ]);
  expect(vote.tiedClasses).toEqual([
    { label: 1, totalDistance: 5 },
    { label: 0, totalDistance: 7 },
  ]);
});

test('knn with distance weights gives an exact match all the weight', async () => {
  const { score } = await trainModel('knn:weights=distance', collinearSet);
  expect([...(await score(createFloatMatrix([[3]]))).values]).toEqual([0, 1]);
});

test('knn with k above the item count uses all items and warns', async () => {
  const { score, summary } = await trainModel('knn:k=9', collinearSet);
  expect([...(await score(createFloatMatrix([[3]]))).values]).toEqual([0.6, 0.4]);
  expect(summary?.warnings?.map(formatNote)[0]).toContain('only 5 training items');
});

test.each(['0.5', '-1', 'two'])('knn rejects p=%s', async (p) => {
  await expect(trainModel(`knn:p=${p}`, collinearSet)).rejects.toThrow('Use 1 or more, inf or 0');
});
