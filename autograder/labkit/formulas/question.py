"""The author's side: evaluate a formula, and freeze a question into numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .comparing import Values, agree, frames_of, values_of
from .draws import DRAWS, draw, size_sets
from .frames import Array, Frame, Term, spread
from .limits import Budget
from .reader import trusted, vocabulary_of
from .symbols import Symbol, axes, describe
from .verdict import FORMAT, judge
from .vocabulary import Vocabulary, canonical

_ATTEMPTS = 50


def evaluate(formula: str, symbols: Sequence[Symbol], values: Mapping[str, ArrayLike]) -> Array:
    """The formula's value, shaped as code would return it: (), (D,) or (D, K).

    `values` holds each symbol that is not a shorthand, of any size. Class labels count from 0.
    """
    vocabulary = vocabulary_of(tuple(symbols))
    given = {
        vocabulary.aliases.get(canonical(k), k): np.asarray(v, float) for k, v in values.items()
    }
    sizes = {name: int(given[name]) for name in vocabulary.dimensions if name in given}
    arrays = {}
    for name, symbol in vocabulary.symbols.items():
        if symbol.means:
            continue
        if name not in given:
            raise ValueError(f"No value was given for {name}.")
        shape = given[name].shape
        if len(shape) != len(symbol.dims) or any(
            sizes.setdefault(dim.name, size - dim.offset) != size - dim.offset
            for dim, size in zip(symbol.dims, shape, strict=True)
        ):
            wanted = describe(symbol.matrix_shape)
            raise ValueError(f"{name} should be {wanted} with {sizes}, not of shape {shape}.")
        arrays[name] = spread(given[name][None])
    for name in set(vocabulary.dimensions) - set(sizes):
        raise ValueError(f"No value shows the size of {name}. Give it among the values.")
    term = trusted(formula, vocabulary)
    (stack,) = values_of(term, [Frame(sizes, arrays, 1, Budget(np.inf, np.inf))])
    return stack.reshape([dim.size(sizes) for dim in axes(term.shape)])


def freeze(
    symbols: Sequence[Symbol],
    reference: str,
    mistakes: Iterable[tuple[str, str, str]],
    rng: np.random.Generator,
    *,
    forbid: Mapping[str, str] | None = None,
    require: Mapping[str, str] | None = None,
    solves: str = "",
) -> dict[str, Any]:
    """A question as plain data for `judge`. It holds numbers in place of the formulas.

    mistakes: (name, hint, formula) for each known mistake.
    forbid:   symbols or functions that the last line may not use, each with what to say.
    require:  those that it must use. "sum", "prod" and "cases" count as functions.
    solves:   the symbol that the question solves for. Earlier lines may use it, as in
              X^T X w = X^T t, and are checked with the solution in its place.

    Raises ValueError for a question that would mark unfairly.
    """
    vocabulary = vocabulary_of(tuple(symbols))
    term = trusted(reference, vocabulary)
    wrong = [
        (name, hint, trusted(formula, vocabulary, term.shape)) for name, hint, formula in mistakes
    ]
    solves = solves and canonical(solves)
    if solves and (
        solves not in vocabulary.symbols or vocabulary.symbols[solves].matrix_shape != term.shape
    ):
        raise ValueError(f"To solve for {solves}, declare it as {describe(term.shape)}.")

    batches = [_batch(term, vocabulary, sizes, rng) for sizes in size_sets(vocabulary)]
    expected = values_of(term, frames_of(batches, Budget(np.inf)))
    for batch, stack in zip(batches, expected, strict=True):
        if solves:
            batch["values"][solves] = stack
    frozen = {
        "format": FORMAT,
        "symbols": [asdict(symbol) | {"aliases": list(symbol.aliases)} for symbol in symbols],
        "batches": batches,
        "shape": [list(dim) for dim in term.shape],
        "expected": expected,
        "mistakes": [_mistake(*mistake, batches, expected) for mistake in wrong],
        "forbid": {canonical(name): text for name, text in (forbid or {}).items()},
        "require": {canonical(name): text for name, text in (require or {}).items()},
        "solves": solves,
    }
    verdict = judge(frozen, reference)
    if verdict.outcome != "right":
        raise ValueError(f"The reference itself is marked {verdict.outcome}: {verdict.message}")
    return frozen


def _batch(
    term: Term, vocabulary: Vocabulary, sizes: dict[str, int], rng: np.random.Generator
) -> dict[str, Any]:
    """Draw until the reference is finite and each of its kinks is met from both sides."""
    drawn = {name: symbol for name, symbol in vocabulary.symbols.items() if not symbol.means}
    for _ in range(_ATTEMPTS):
        batch = {
            "sizes": sizes,
            "draws": DRAWS,
            "values": {n: draw(s, sizes, rng) for n, s in drawn.items()},
        }
        (frame,) = frames_of([batch], Budget(np.inf))
        frame.kinks = []
        finite = np.isfinite(values_of(term, [frame])[0]).all()
        # A comparison of indices is the same in every draw, so there is nothing to wait for.
        if finite and all(len(gap) == 1 or 0.1 < np.mean(gap > 0) < 0.9 for gap in frame.kinks):
            return batch
    raise ValueError(
        "The reference is not finite, or stays on one side of a kink. Check the domains."
    )


def _mistake(
    name: str, hint: str, term: Term, batches: list[dict[str, Any]], expected: Values
) -> dict[str, Any]:
    values = values_of(term, frames_of(batches, Budget(np.inf)))
    if agree(values, expected):
        raise ValueError(f"The mistake {name!r} equals the reference.")
    return {"name": name, "hint": hint, "values": values}
