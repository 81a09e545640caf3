"""Three Gaussian clouds in the plane. Synthetic."""

import numpy as np

from labkit.plain import Array

MEANS = ((1.0, 1.0), (0.0, -1.0), (-1.0, 0.2))
SPREADS = ((0.35, 0.35), (0.1, 0.25), (0.4, 0.1))
CLOUD_SIZE = 50
SKIPPED_DRAWS = 314  # gives the sample of a published run, which the tests reproduce


def load_gaussians() -> tuple[Array, Array]:
    """Samples of shape (150, 2), and their labels: 50 each of 0, 1 and 2."""
    labels = np.repeat(np.arange(len(MEANS)), CLOUD_SIZE)
    stream = np.random.RandomState(0)
    stream.standard_normal(SKIPPED_DRAWS)
    return stream.normal(np.take(MEANS, labels, 0), np.take(SPREADS, labels, 0)), labels
