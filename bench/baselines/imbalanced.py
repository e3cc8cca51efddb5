"""Class-weighted logistic regression on a table's standardized columns: imbalanced.py FILE."""

import json
import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
train, test = (table[table.split == split] for split in ("train", "test"))
model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
predicted = model.fit(train.filter(like="x"), train.label).predict(test.filter(like="x"))
print(json.dumps({"balancedAccuracy": balanced_accuracy_score(test.label, predicted)}))
