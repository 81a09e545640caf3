"""Random values for the symbols of a question."""

import numpy as np

from .frames import Array
from .symbols import Symbol, parse_dim
from .vocabulary import Vocabulary

DRAWS = 8  # for each set of sizes
# No two sizes are equal, and no sum or difference holds in both sets, so N can never pass for D.
# The first is the largest, which gives XᵀX an inverse.
_SIZES = ((7, 4, 3, 5, 6), (9, 3, 5, 6, 4))


def size_sets(vocabulary: Vocabulary) -> list[dict[str, int]]:
    names = sorted(vocabulary.dimensions, key=lambda name: name != "N")
    if len(names) > len(_SIZES[0]):
        raise ValueError(f"A question may have at most {len(_SIZES[0])} dimensions.")
    return [dict(zip(names, sizes, strict=False)) for sizes in _SIZES]


def draw(symbol: Symbol, sizes: dict[str, int], rng: np.random.Generator) -> Array:
    """A stack of DRAWS values."""
    shape = (DRAWS, *(dim.size(sizes) for dim in symbol.dims))

    def evenly(count: int, shape: tuple[int, ...]) -> Array:
        """Each of `count` values about as often as any other, so that none is missed."""
        return rng.permutation(np.arange(np.prod(shape)) % count).reshape(shape).astype(float)

    match symbol.domain:
        case "binary":
            return evenly(2, shape)
        case "sign":
            return 2 * evenly(2, shape) - 1
        case "class":
            return evenly(parse_dim(symbol.classes).size(sizes), shape)
        case "one-hot":
            return np.eye(shape[-1]).take(evenly(shape[-1], shape[:-1]).astype(int), axis=0)
        case "probability":
            return rng.uniform(0.05, 0.95, shape)
        case "positive":
            return np.exp(rng.uniform(-1.2, 1.2, shape))
    # Bounded, so that scores stay where log(1 - σ(z)) is as exact as any stable form of it.
    values = (2 * evenly(2, shape) - 1) * rng.uniform(0.05, 1.4 if symbol.dims else 4.0, shape)
    if symbol.domain == "biased":
        values[..., 0] = 1.0
    return values
