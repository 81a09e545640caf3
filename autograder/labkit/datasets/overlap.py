"""Two classes in the plane that overlap a little. Synthetic."""

from pathlib import Path

import numpy as np

from labkit.datasets.bias import with_bias
from labkit.plain import Array


def load_overlap() -> tuple[Array, Array]:
    """100 samples, each a 1 followed by two features, and their targets of -1 and +1."""
    table = np.loadtxt(Path(__file__).with_name("overlap.csv"), delimiter=",", skiprows=1)
    return with_bias(table[:, :-1]), table[:, -1].copy()
