"""Terms, and the frames in which they are evaluated.

Every value is an array with the axes (draw, one for each running index, row, column), most of
them of length 1. So one NumPy call serves all the draws and all the terms of a sum.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .limits import MAX_FREE_INDICES, MAX_NESTED_SUMS, Budget, Unreadable
from .symbols import SCALAR, Dim, Shape

Array = NDArray[np.float64]
SLOTS = MAX_NESTED_SUMS + MAX_FREE_INDICES
_UNIT = (1,) * (SLOTS + 3)


def constant(value: float) -> Array:
    return np.array(value, dtype=float).reshape(_UNIT)


def spread(stack: ArrayLike) -> Array:
    """Lay out a stack of draws, each a number, a vector or a matrix."""
    array = np.asarray(stack, dtype=float)
    draws, rows, columns = (*array.shape, 1, 1)[:3]
    return array.reshape(draws, *_UNIT[:SLOTS], rows, columns)


@dataclass(eq=False)
class Index:
    """The letter of a sum, or one left free. Its first use as a subscript sets `dim`."""

    letter: str
    at: int
    from_zero: bool = False
    bounded: bool = False
    dim: Dim | None = None


@dataclass
class Frame:
    """A batch of draws, and the indices that are running."""

    sizes: dict[str, int]
    values: dict[str, Array]
    draws: int
    budget: Budget
    indices: dict[Index, Array] = field(default_factory=dict)
    terms: int = 1
    shorthands: dict["Term", Array] = field(default_factory=dict)
    kinks: list[Array] | None = None  # if wanted: how far each max or indicator is from its kink

    @property
    def slot(self) -> int:
        """The axis of the innermost index."""
        return len(self.indices)

    def running(self, index: Index, first: float, last: float) -> "Frame":
        count = max(int(last - first) + 1, 0)
        self.budget.allow_terms(count * self.terms, index.at)
        if self.slot == SLOTS:
            raise Unreadable("Too many indices run at once here.", index.at)
        shape = list(_UNIT)
        shape[self.slot + 1] = count
        indices = self.indices | {index: (first + np.arange(count, dtype=float)).reshape(shape)}
        terms = max(count, 1) * self.terms
        return replace(self, indices=indices, terms=terms)

    def outermost(self) -> "Frame":
        return replace(self, indices={}, terms=1)


@dataclass(eq=False, slots=True)
class Term:
    """A formula whose shape is known. Call it with a frame for its value."""

    shape: Shape
    compute: Callable[[Frame], Array]

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    def __call__(self, frame: Frame) -> Array:
        entries = self.shape[0].size(frame.sizes) * self.shape[1].size(frame.sizes)
        frame.budget.spend(frame.draws * frame.terms * entries)
        with frame.budget:
            return self.compute(frame)


def number(value: float) -> Term:
    array = constant(value)
    return Term(SCALAR, lambda frame: array)


def length(dim: Dim) -> Term:
    return Term(SCALAR, lambda frame: constant(dim.size(frame.sizes)))


def shorthand(term: Term) -> Term:
    """A term that depends on no index, so it is computed once however often it is named."""

    def compute(frame: Frame) -> Array:
        if term not in frame.shorthands:
            frame.shorthands[term] = term(frame.outermost())
        return frame.shorthands[term]

    return Term(term.shape, compute)
