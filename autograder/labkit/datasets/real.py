"""The Wisconsin breast tumours and the 8×8 handwritten digits."""

from pathlib import Path

import numpy as np

from labkit.plain import Array

CANCER_CLASSES = ("benign", "malignant")


def load_cancer() -> tuple[Array, Array]:
    """30 measurements of each of 569 tumours, and their labels. 1 is malignant."""
    return _read("cancer.csv.gz")


def load_digits() -> tuple[Array, Array]:
    """1,797 pictures, each a row of 64 pixels from 0 (blank) to 16 (ink), and their digits."""
    return _read("digits.csv.gz")


def _read(name: str) -> tuple[Array, Array]:
    table = np.loadtxt(Path(__file__).with_name(name), delimiter=",", skiprows=1)
    return table[:, :-1].copy(), table[:, -1].astype(int)
