"""How an output is compared with the expected one: existence, type, shape, then value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.plain import Array, Opaque, Tensor, as_array

# Right numbers in a flawed form (a column for a vector, a changed argument) earn this much.
FLAWED = 0.5


@dataclass(frozen=True)
class Mismatch:
    message: str
    credit: float = 0.0


@dataclass(frozen=True)
class Close:
    """Equal up to rounding. Lists, arrays, tensors and booleans count as their numbers."""

    rtol: float = 1e-6
    atol: float = 1e-8

    def mismatch(self, actual: Any, expected: Any) -> Mismatch | None:
        wanted = as_array(expected)
        if wanted is None:
            return self._structure(actual, expected)
        if problem := unusable(actual):
            return problem
        got = np.asarray(as_array(actual))
        if got.shape != wanted.shape and not (wanted.ndim == 0 and got.size == 1):
            squeezes = got.squeeze().shape == wanted.squeeze().shape
            right_numbers = squeezes and self.agree(got.squeeze(), wanted.squeeze())
            return wrong_shape(got.shape, wanted.shape, FLAWED if right_numbers else 0.0)
        if not self.agree(got, wanted):
            overflowed = not np.isfinite(got).all()
            return Mismatch("The result holds nan or inf." if overflowed else "The values differ.")
        if _has_graph(expected) and not _has_graph(actual):
            return Mismatch("The values are right, but autograd cannot reach them.", FLAWED)
        return None

    def agree(self, got: Array, wanted: Array) -> bool:
        got, wanted = got.astype(float), wanted.astype(float)
        with np.errstate(all="ignore"):
            near = abs(got - wanted) <= self.atol + self.rtol * abs(wanted)
            if near.all() and np.isfinite(wanted).all():
                return True
            same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
            return bool((same | (near & np.isfinite(wanted))).all())

    def _structure(self, actual: Any, expected: Any) -> Mismatch | None:
        if isinstance(expected, dict) and isinstance(actual, dict):
            if actual.keys() != expected.keys():
                return Mismatch(f"Expected the keys {', '.join(expected)}.")
            items = [(key, actual[key], expected[key]) for key in expected]
        elif isinstance(expected, list) and isinstance(actual, list):
            if len(actual) != len(expected):
                return Mismatch(f"Expected {len(expected)} results, but got {len(actual)}.")
            items = [(f"Result {i + 1}", actual[i], item) for i, item in enumerate(expected)]
        elif type(actual) is type(expected):
            return None if actual == expected else Mismatch("The values differ.")
        else:
            return Mismatch(f"Expected {_kind(expected)}, but got {_kind(actual)}.")
        found = [
            Mismatch(f"{label}: {problem.message}", problem.credit)
            for label, got, wanted in items
            if (problem := self.mismatch(got, wanted))
        ]
        return min(found, key=lambda problem: problem.credit, default=None)


@dataclass(frozen=True)
class AtLeast:
    """A measured number, such as an accuracy, reaches a threshold."""

    threshold: float

    def mismatch(self, actual: Any, expected: Any) -> Mismatch | None:
        got = as_array(actual)
        if got is not None and got.size == 1 and got.item() >= self.threshold:
            return None
        return unusable(actual) or Mismatch(f"It must reach at least {self.threshold:g}.")


@dataclass(frozen=True)
class Tiers(AtLeast):
    """Full credit at `threshold`. `lower` pairs lower thresholds with their credit."""

    lower: Sequence[Sequence[float]]

    def mismatch(self, actual: Any, expected: Any) -> Mismatch | None:
        problem = super().mismatch(actual, expected)
        met = [credit for bar, credit in self.lower if not AtLeast(bar).mismatch(actual, expected)]
        if problem and met:
            words = f"It earns {max(met):.0%} of the marks, and needs {self.threshold:g} for all."
            return Mismatch(words, max(met))
        return problem


@dataclass(frozen=True)
class SameFormula:
    """Equal in value on random draws. `labkit.formulas` makes the question and judges by it."""

    question: dict[str, Any]


Comparison = Close | AtLeast


def unusable(actual: Any) -> Mismatch | None:
    """Why a result cannot be read as numbers at all."""
    if actual is None:
        return Mismatch("The result is None. Is a `return` missing?")
    if as_array(actual) is None:
        return Mismatch(f"Expected numbers, but got {_kind(actual)}.")
    return None


def wrong_shape(got: tuple[int, ...], wanted: tuple[int, ...], credit: float = 0.0) -> Mismatch:
    def words(shape: tuple[int, ...]) -> str:
        return f"shape {shape}" if shape else "a single number"

    return Mismatch(f"Expected {words(wanted)}, but got {words(got)}.", credit)


def _has_graph(value: Any) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _kind(value: Any) -> str:
    if isinstance(value, Opaque):
        return str(value.description)
    if isinstance(value, list):
        return f"{len(value)} separate values"
    return "None" if value is None else f"a value of type {type(value).__name__}"
