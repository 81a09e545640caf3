"""The course's data sets. CREDITS.md says where each comes from. Nothing is downloaded."""

from labkit.datasets.bias import with_bias
from labkit.datasets.clusters import load_clusters
from labkit.datasets.gaussians import load_gaussians
from labkit.datasets.iris import IRIS_FEATURES, IRIS_SPECIES, load_iris
from labkit.datasets.overlap import load_overlap
from labkit.datasets.real import CANCER_CLASSES, load_cancer, load_digits

__all__ = [
    "CANCER_CLASSES",
    "IRIS_FEATURES",
    "IRIS_SPECIES",
    "load_cancer",
    "load_clusters",
    "load_digits",
    "load_gaussians",
    "load_iris",
    "load_overlap",
    "with_bias",
]
