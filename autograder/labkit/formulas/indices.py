"""Running indices: picking entries with them, summing over them and tabulating free ones."""

import numpy as np

from .algebra import COLUMNS, ROWS, column, transposed
from .context import Context
from .frames import Array, Frame, Index, Term
from .limits import MAX_FREE_INDICES, Misfit, Unreadable
from .symbols import ONE, SCALAR, Dim, axes, describe


def value_of(index: Index) -> Term:
    return Term(SCALAR, lambda frame: frame.indices[index])


def index_for(letter: str, at: int, context: Context) -> Index:
    """The index that a letter names here. One that no sum has bound is left free."""
    index = context.index(letter)
    if not index:
        if len(context.free) == MAX_FREE_INDICES:
            raise Misfit(f"The index {letter} belongs to no sum.", at)
        index = context.free[letter] = Index(letter, at)
    return index


def claim(index: Index, dim: Dim, at: int) -> None:
    if index.dim and index.dim != dim and not index.bounded:
        raise Misfit(f"The index {index.letter} cannot run over both {index.dim} and {dim}.", at)
    index.dim = index.dim or dim


def picked(term: Term, axis: int, position: Term, first: int, at: int) -> Term:
    """One row or column. `position` counts from `first`."""
    dim = term.shape[axis]

    def compute(frame: Frame) -> Array:
        array, wanted = term(frame), position(frame) - first
        places = wanted.astype(int)
        if not ((places == wanted) & (places >= 0) & (places < array.shape[axis])).all():
            last = Dim(dim.name, dim.offset + first - 1)
            raise Misfit(f"This subscript goes out of range: it runs from {first} to {last}.", at)
        if places.size == 1:
            return array.take(places.ravel(), axis)
        slot = places.shape.index(max(places.shape))
        if slot and places.shape[slot] == places.size and array.shape[slot] == 1:
            return array.take(places.ravel(), axis).swapaxes(axis, slot)  # a plain index: quicker
        return np.take_along_axis(array, places, axis)

    return Term((ONE, term.shape[1]) if axis == ROWS else (term.shape[0], ONE), compute)


def _axis_of(index: Index) -> Dim:
    if not index.dim:
        letter = index.letter
        advice = f"Use it as a subscript, or give bounds, as in \\sum_{{{letter}=1}}^N."
        raise Unreadable(f"It is unclear what {letter} runs over. {advice}", index.at)
    return index.dim


def folded(
    operator: str, index: Index, bounds: list[Term | None], body: Term, context: Context
) -> Term:
    """A sum or product. `bounds` are the first value, the last and a condition, where given."""
    low, high, condition = bounds
    first = 0 if index.from_zero else context.vocabulary.first(index.dim)
    dim = ONE if high else _axis_of(index)
    fold, neutral = (np.add, 0.0) if operator == "sum" else (np.multiply, 1.0)

    def compute(frame: Frame) -> Array:
        start = low(frame) if low else np.array(first)
        stop = high(frame) if high else np.array(first + dim.size(frame.sizes) - 1)
        if not all(bound.size and (bound % 1 == 0).all() for bound in (start, stop)):
            raise Misfit("The bounds of a sum or product must be whole numbers.", index.at)
        inner = frame.running(index, float(start.min()), float(stop.max()))
        values, array = inner.indices[index], body(inner)
        if condition or start.size > 1 or stop.size > 1 or array.shape[inner.slot] != values.size:
            kept = (start <= values) & (values <= stop)
            array = np.where(kept & (condition(inner) != 0) if condition else kept, array, neutral)
        total: Array = fold.reduce(array, inner.slot, keepdims=True)
        return total

    return Term(body.shape, compute)


def tabulated(body: Term, indices: list[Index], context: Context, as_rows: bool = False) -> Term:
    """The array whose entries, or columns, are `body` at each value of its free indices."""
    if len(indices) + len(axes(body.shape)) > 2:
        letter = indices[0].letter
        message = (
            f"This is {describe(body.shape)} for each {letter}. Is a sum over {letter} missing?"
        )
        raise Misfit(message, indices[0].at)
    for index in reversed(indices):
        body = _along(column(body), index, context.vocabulary.first(index.dim))
        body = transposed(body) if as_rows or len(indices) == 2 else body
    return column(body)


def _along(body: Term, index: Index, first: int) -> Term:
    dim = _axis_of(index)

    def compute(frame: Frame) -> Array:
        size = dim.size(frame.sizes)
        inner = frame.running(index, first, first + size - 1)
        array = body(inner).swapaxes(inner.slot, COLUMNS)
        return np.broadcast_to(array, (*array.shape[:COLUMNS], size))

    return Term((body.shape[0], dim), compute)
