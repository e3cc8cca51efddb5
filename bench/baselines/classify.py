"""Times one baseline on a directory of IDX files: classify.py DIRECTORY WORKLOAD[:SOLVER].

Every solver runs to its default tolerance, on all cores. Imports and reading are not timed.
"""

import json
import sys
from time import perf_counter

import numpy as np
from idx import read_split


class FaissNeighbors:
    def __init__(self):
        import faiss

        self.create_index = faiss.IndexFlatL2

    def fit(self, rows, labels):
        self.index = self.create_index(rows.shape[1])
        self.index.add(rows)
        self.labels = labels

    def predict(self, rows):
        first, second, third = self.labels[self.index.search(rows, 3)[1]].T
        return np.where(second == third, second, first)


def create_model(workload, solver):
    if workload == "faiss":
        return FaissNeighbors()
    if workload in ("softmax", "ovr", "ovo"):
        from sklearn.linear_model import LogisticRegression
        from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

        model = LogisticRegression(solver=solver, max_iter=10_000)
        wrapper = {"ovr": OneVsRestClassifier, "ovo": OneVsOneClassifier}.get(workload)
        return wrapper(model, n_jobs=n_jobs) if wrapper else model
    if workload == "sgd":
        from sklearn.linear_model import SGDClassifier

        return SGDClassifier(n_jobs=n_jobs, random_state=0)
    if workload == "forest":
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(100, n_jobs=-1, random_state=0)
    if workload == "knn":
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(3, algorithm="brute", n_jobs=n_jobs)
    if workload in ("lda", "pca"):
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        # With more columns than rows, the other solver would build a very large covariance matrix.
        is_wide = workload == "lda" and train.shape[1] > len(train)
        options = {"solver": "svd"} if is_wide else {"solver": "lsqr", "shrinkage": 0.001}
        return LinearDiscriminantAnalysis(**options)
    from sklearn.naive_bayes import BernoulliNB, GaussianNB

    return {"bernoulli": BernoulliNB(binarize=0.5), "gaussian": GaussianNB()}[workload]


def time_phase(phase, step):
    start_time = perf_counter()
    result = step()
    seconds[phase] = perf_counter() - start_time
    return result


def compute_softmax_objective(model):
    probabilities = model.predict_proba(train)[np.arange(len(train)), train_labels]
    return float(-np.log(probabilities, dtype=float).mean() + (model.coef_**2).sum() / (2 * len(train)))


directory, (workload, _, solver) = sys.argv[1], sys.argv[2].partition(":")
train, train_labels = read_split(directory, "train")
test, test_labels = read_split(directory, "t10k")
# Starting worker processes would only slow the baseline on small data.
n_jobs = -1 if len(train) >= 5000 else None
seconds = {}
model = create_model(workload, solver)

if workload == "pca":
    from sklearn.decomposition import PCA

    pca = PCA(50, svd_solver=solver, random_state=0)
    train, test = time_phase("features", lambda: (pca.fit_transform(train), pca.transform(test)))
time_phase("fit", lambda: model.fit(train, train_labels))
predicted = time_phase("predict", lambda: model.predict(test))

result = {"accuracy": float((predicted == test_labels).mean()), "seconds": seconds}
if workload == "softmax":
    result["objective"] = compute_softmax_objective(model)
print(json.dumps(result))
