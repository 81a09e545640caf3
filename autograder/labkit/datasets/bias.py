"""The column of ones that stands for a bias."""

import numpy as np

from labkit.plain import Array


def with_bias(data: Array) -> Array:
    """A copy of `data`, shape (N, D), with ones as its first column."""
    return np.pad(data, [(0, 0), (1, 0)], constant_values=1)
