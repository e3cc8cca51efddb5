"""cleanlab on the test split of an IDX directory: audit.py DIRECTORY PROBABILITIES.npy.

If the file does not exist, it is created by 5-fold logistic regression on the pixels.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from idx import read_split

warnings.simplefilter("ignore", ConvergenceWarning)
pixels, labels = read_split(sys.argv[1], "t10k")
file = Path(sys.argv[2])
if not file.exists():
    np.save(file, cross_val_predict(LogisticRegression(), pixels, labels, cv=5, method="predict_proba"))
print(json.dumps(np.flatnonzero(find_label_issues(labels, np.load(file), n_jobs=1)).tolist()))
