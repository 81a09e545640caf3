"""Fisher's Iris flowers."""

from pathlib import Path

import numpy as np

from labkit.datasets.bias import with_bias
from labkit.plain import Array

IRIS_FEATURES = ("sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)")
IRIS_SPECIES = ("setosa", "versicolor", "virginica")


def load_iris(species: int = 3, features: int = 4, bias: bool = False) -> tuple[Array, Array]:
    """The first few measurements of the first few species, 50 flowers each, and their labels.

    With `bias`, a column of ones comes first.
    """
    table = np.loadtxt(Path(__file__).with_name("iris.csv"), delimiter=",", skiprows=1)
    table = table[table[:, -1] < species]
    data = table[:, :features].copy()
    return with_bias(data) if bias else data, table[:, -1].astype(int)
