"""The AR gender protocol with Pillow, NumPy and scikit-learn: ar.py DIRECTORY. Imports are not timed."""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

start_time = perf_counter()
files = sorted(path for path in Path(sys.argv[1]).glob("*.bmp") if (int(path.stem[-2:]) - 1) % 13 < 7)
pixels = np.stack([np.asarray(Image.open(path).convert("L")).ravel() for path in files]) / np.float32(255)
labels = np.array([path.stem[0] for path in files])
is_train = np.array([int(path.stem[2:5]) <= 25 for path in files])

projected = pixels @ np.random.default_rng(0).standard_normal((pixels.shape[1], 500), np.float32)
features = StandardScaler().fit(projected[is_train]).transform(projected)
model = LogisticRegression(C=1e5, max_iter=10_000).fit(features[is_train], labels[is_train])
accuracy = model.score(features[~is_train], labels[~is_train])
print(json.dumps({"accuracy": accuracy, "seconds": {"all": perf_counter() - start_time}}))
