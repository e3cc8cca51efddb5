"""Image files to an array with Pillow, on every core: pillow.py DIRECTORY MODE SIZE [draft].

A SIZE of 0 keeps each image's size. Imports are not timed.
"""

import json
import sys
from multiprocessing import Pool
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image

directory, mode, image_size = sys.argv[1], sys.argv[2], int(sys.argv[3])
draft = "draft" in sys.argv[4:]


def read_images(paths):
    rows = []
    for path in paths:
        image = Image.open(path)
        if draft:
            image.draft(mode, (image_size, image_size))
        image = image.convert(mode)
        if image_size:
            image = image.resize((image_size, image_size), Image.BILINEAR)
        rows.append(np.asarray(image))
    return np.stack(rows)


if __name__ == "__main__":
    start_time = perf_counter()
    files = sorted(str(path) for path in Path(directory).rglob("*.*"))
    chunk_size = max(1, len(files) // 64)
    with Pool() as pool:
        chunks = [files[start : start + chunk_size] for start in range(0, len(files), chunk_size)]
        pixels = np.concatenate(pool.map(read_images, chunks))
    print(json.dumps({"items": len(pixels), "seconds": {"load": perf_counter() - start_time}}))
