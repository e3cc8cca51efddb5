import { auto } from './auto/auto';
import { bayes } from './bayes/bayes';
import type { Classifier } from './classifier';
import { forest } from './forest/forest';
import { gda } from './gda/gda';
import { knn } from './knn/knn';
import { logistic } from './linear/logistic';
import { perceptron } from './linear/perceptron';
import { sgd } from './linear/sgd';

export const classifiers: Classifier[] = [auto, logistic, sgd, perceptron, knn, gda, bayes, forest];
