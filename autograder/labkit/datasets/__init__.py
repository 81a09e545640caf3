"""The course's data sets. CREDITS.md says where each comes from. Nothing is downloaded."""

from labkit.datasets.clusters import load_clusters
from labkit.datasets.iris import IRIS_FEATURES, IRIS_SPECIES, load_iris

__all__ = ["IRIS_FEATURES", "IRIS_SPECIES", "load_clusters", "load_iris"]
