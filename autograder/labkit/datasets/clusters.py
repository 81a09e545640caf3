"""Two clusters on a line, and a third far away. Synthetic."""

import numpy as np

from labkit.datasets.bias import with_bias
from labkit.plain import Array

CLUSTER_SIZE = 100
SPREAD = 0.5


def load_clusters(
    far: float | None = None, bias: bool = False, seed: int = 0
) -> tuple[Array, Array]:
    """Samples of shape (N, 1), and their targets: -1 around x = -2, and +1 around x = 2.

    `far` is the centre of a further cluster of positives, which leaves the first two as they are.
    With `bias`, a column of ones comes first.
    """
    centres = np.repeat([-2.0, 2.0] if far is None else [-2.0, 2.0, far], CLUSTER_SIZE)
    # NumPy promises that this generator's stream never changes.
    x = np.random.RandomState(seed).normal(centres, SPREAD)
    targets = np.where(np.arange(len(x)) < CLUSTER_SIZE, -1.0, 1.0)
    return (with_bias(x[:, None]) if bias else x[:, None]), targets
