"""Reads a directory of MNIST-style IDX files."""

import gzip
from pathlib import Path

import numpy as np


def read_bytes(directory: str, name: str) -> bytes:
    path = next(Path(directory).glob(f"{name}*"))
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def read_split(directory: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns float32 pixels in [0, 1], of shape (n_images, n_pixels), and the labels."""
    labels = np.frombuffer(read_bytes(directory, f"{split}-labels"), np.uint8, offset=8)
    pixels = np.frombuffer(read_bytes(directory, f"{split}-images"), np.uint8, offset=16)
    return pixels.reshape(len(labels), -1) / np.float32(255), labels.astype(np.int64)
