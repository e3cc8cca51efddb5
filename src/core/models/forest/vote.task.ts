import type { Task } from '../../math/context';
import type { MatrixValues } from '../../math/matrix/matrix';
import { addVotes, type Tree } from './tree';

interface ForestPredictInput {
  trees: Tree[];
  classCount: number;
  values: MatrixValues;
  columnCount: number;
}

/** Computes the mean class probabilities of the trees, [rowCount, classCount]. */
export const task: Task<ForestPredictInput, Float64Array> = {
  name: 'vote',
  run({ trees, classCount, values, columnCount }) {
    const votes = new Float64Array((values.length / columnCount) * classCount);
    for (const tree of trees) addVotes(tree, values, columnCount, votes);
    for (let index = 0; index < votes.length; index++) votes[index] /= trees.length;
    return votes;
  },
};
