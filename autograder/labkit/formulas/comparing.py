"""Compare values over all the draws, and name the ways in which any formula can be off."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .frames import Array, Frame, Term, spread
from .limits import Budget

Values = list[Array]  # one stack of shape (draws, rows, columns) for each batch


def frames_of(batches: Sequence[Mapping[str, Any]], budget: Budget) -> list[Frame]:
    return [
        Frame(b["sizes"], {name: spread(v) for name, v in b["values"].items()}, b["draws"], budget)
        for b in batches
    ]


def values_of(term: Term, frames: list[Frame]) -> Values:
    stacks = []
    for frame in frames:
        with np.errstate(all="ignore"):
            array = term(frame)
        stack = np.empty((frame.draws, *array.shape[-2:]))
        stack[...] = array.reshape(len(array), *array.shape[-2:])
        stacks.append(stack)
    return stacks


def agree(actual: Values, expected: Values, tolerance: float = 1e-7, floor: float = 1e-12) -> bool:
    """Each draw is held to its own scale, as a likelihood may be tiny."""
    with np.errstate(all="ignore"):
        return all(
            a.shape == e.shape
            and np.isfinite(e).all()
            and (
                np.abs(a - e) <= tolerance * np.abs(e).max(axis=(1, 2), keepdims=True) + floor
            ).all()
            for a, e in zip(actual, expected, strict=False)
        )


def slip(actual: Values, expected: Values, frames: list[Frame]) -> tuple[str, str] | None:
    """The name and hint of a slip that would explain values of the right shape."""
    if not all(np.isfinite(stack).all() for stack in actual):
        return "undefined", "For some inputs this is not finite. Look at each log, root and /."
    if agree([-stack for stack in actual], expected):
        return "sign", "The sign is the wrong way round."
    if agree([stack.swapaxes(1, 2) for stack in actual], expected):
        return "transposed", "This is the transpose of the answer."
    for name, factors in _factors(frames):
        for sign, also in ((1, ""), (-1, ", and its sign is wrong")):
            if agree(actual, [sign * e * f for e, f in zip(expected, factors, strict=True)]):
                return "factor", f"Your formula is {name} times the answer{also}."
            if agree(actual, [sign * e / f for e, f in zip(expected, factors, strict=True)]):
                return "factor", f"Your formula is the answer divided by {name}{also}."
    return None


def _factors(frames: list[Frame]) -> Iterator[tuple[str, list[Any]]]:
    yield "2", [2.0] * len(frames)
    for name in frames[0].sizes:
        yield name, [frame.sizes[name] for frame in frames]
    for name, array in frames[0].values.items():
        if array.size == len(array) and all((frame.values[name] > 0).all() for frame in frames):
            yield name, [frame.values[name].reshape(-1, 1, 1) for frame in frames]
