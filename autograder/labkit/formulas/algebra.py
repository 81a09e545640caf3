"""Operations on terms. Shapes are matched by the names of their dimensions, never by size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .frames import Array, Frame, Term, spread
from .limits import MAX_EXPONENT, Misfit, Unreadable
from .symbols import ONE, SCALAR, Dim, Shape, axes, describe

Operation = Callable[..., Any]
ROWS, COLUMNS = -2, -1


def is_vector(term: Term) -> bool:
    return len(axes(term.shape)) == 1


def is_matrix(term: Term) -> bool:
    return len(axes(term.shape)) == 2


def is_square(term: Term) -> bool:
    return term.shape[0] == term.shape[1] != ONE


def misfit(verb: str, left: Term, right: Term, at: int) -> Misfit:
    return Misfit(f"You cannot {verb} {describe(left.shape)} and {describe(right.shape)}.", at)


def mapped(operation: Operation, term: Term, shape: Shape | None = None) -> Term:
    return Term(shape or term.shape, lambda frame: operation(term(frame)))


def paired(operation: Operation, left: Term, right: Term, shape: Shape) -> Term:
    return Term(shape, lambda frame: operation(left(frame), right(frame)))


def transposed(term: Term) -> Term:
    return mapped(lambda array: array.swapaxes(ROWS, COLUMNS), term, (term.shape[1], term.shape[0]))


def column(term: Term) -> Term:
    return transposed(term) if term.shape[0] == ONE != term.shape[1] else term


def aligned(left: Term, right: Term, broadcast: bool) -> tuple[Term, Term, Shape] | None:
    """Line two terms up entry by entry. With `broadcast`, a vector meets any axis of its length."""
    if left.shape == right.shape or right.is_scalar:
        return left, right, left.shape
    if left.is_scalar:
        return left, right, right.shape
    if broadcast and is_vector(right):
        for turned in (right, transposed(right)):
            if all(b in (a, ONE) for a, b in zip(left.shape, turned.shape, strict=True)):
                return left, turned, left.shape
    if broadcast and is_vector(left) and is_matrix(right):
        swapped = aligned(right, left, broadcast)
        return swapped and (swapped[1], swapped[0], swapped[2])
    return None


def entrywise(
    operation: Operation, verb: str, left: Term, right: Term, at: int, broadcast: bool
) -> Term:
    operands = aligned(left, right, broadcast)
    if not operands:
        raise misfit(verb, left, right, at)
    return paired(operation, *operands)


def either(condition: Term, yes: Term, no: Term, at: int) -> Term:
    shape = entrywise(np.add, "choose between", yes, no, at, False).shape
    if shape != SCALAR and condition.shape not in (SCALAR, shape):
        raise Misfit(f"The condition is {describe(condition.shape)}, unlike the values.", at)
    shape = condition.shape if shape == SCALAR else shape
    return Term(shape, lambda frame: np.where(condition(frame), yes(frame), no(frame)))


def matmul(left: Term, right: Term) -> Term:
    return paired(np.matmul, left, right, (left.shape[0], right.shape[1]))


def dot(left: Term, right: Term, at: int) -> Term:
    """The product as NumPy forms it, where a vector is neither a row nor a column."""
    if left.is_scalar or right.is_scalar:
        return entrywise(np.multiply, "multiply", left, right, at, False)
    if left.shape[1] == right.shape[0]:
        return matmul(left, right)
    row = transposed(column(left)) if is_vector(left) else left
    if row.shape[1] != column(right).shape[0]:
        raise misfit("multiply", left, right, at)
    return column(matmul(row, column(right)))


def outer(left: Term, right: Term, at: int) -> Term:
    if not (is_vector(left) and is_vector(right)):
        raise misfit("take the outer product of", left, right, at)
    return matmul(column(left), transposed(column(right)))


def divided(above: Term, below: Term, at: int) -> Term:
    if is_square(below):
        raise Misfit("You cannot divide by a matrix. Multiply by its inverse, A^{-1}.", at)
    return entrywise(np.divide, "divide", above, below, at, broadcast=True)


def inverse(term: Term, at: int) -> Term:
    if term.is_scalar:
        return mapped(np.reciprocal, term)
    if not is_square(term):
        raise Misfit(f"Only a square matrix has an inverse, not {describe(term.shape)}.", at)

    def invert(array: Array) -> Array:
        try:
            result: Array = np.linalg.inv(array).astype(float)
            if (np.abs(array @ result - np.eye(array.shape[-1])) < 1e-6).all():
                return result
        except np.linalg.LinAlgError:
            pass
        raise Misfit(f"This is {describe(term.shape)} that is singular: it has no inverse.", at)

    return _factorised(invert, term, term.shape)


def pseudoinverse(term: Term) -> Term:
    def invert(array: Array) -> Array:
        finite = np.isfinite(array).all()  # the SVD may never return otherwise
        return np.linalg.pinv(array).astype(float) if finite else array.mT * np.nan

    return _factorised(invert, term, (term.shape[1], term.shape[0]))


def _factorised(operation: Operation, term: Term, shape: Shape) -> Term:
    def compute(frame: Frame) -> Array:
        array = term(frame)
        frame.budget.spend(40 * array.size)
        result: Array = operation(array)
        return result

    return Term(shape, compute)


def raised(base: Term, exponent: Term, at: int) -> Term:
    return entrywise(np.power, "form a power from", base, exponent, at, broadcast=False)


def check_exponent(exponent: float, at: int) -> None:
    if abs(exponent) > MAX_EXPONENT:
        raise Unreadable(f"A number in an exponent may be at most {MAX_EXPONENT}.", at)


def matrix_power(base: Term, exponent: int, at: int) -> Term:
    square = inverse(base, at) if exponent < 0 else base
    if abs(exponent) == 1:
        return square
    return _factorised(
        lambda array: np.linalg.matrix_power(array, abs(exponent)), square, base.shape
    )


def reduced(operation: Operation, term: Term, axis: int | None = None) -> Term:
    """Fold the rows, the columns or everything."""
    if axis is None:
        return mapped(lambda array: operation(array, (ROWS, COLUMNS), keepdims=True), term, SCALAR)
    shape = (ONE, term.shape[1]) if axis == ROWS else (term.shape[0], ONE)
    return mapped(lambda array: operation(array, axis, keepdims=True), term, shape)


def identity(dim: Dim) -> Term:
    return Term((dim, dim), lambda frame: spread(np.eye(dim.size(frame.sizes))[None]))


def ones(dim: Dim) -> Term:
    return Term((dim, ONE), lambda frame: spread(np.ones((1, dim.size(frame.sizes)))))


def zeros(dim: Dim) -> Term:
    return mapped(np.zeros_like, ones(dim))


def stacked(parts: list[Term], at: int) -> Term:
    """Numbers and one vector, end to end, as in [0, w[1:]]."""
    names = [dim.name for part in parts for dim in axes(part.shape) if dim.name]
    if len(names) > 1 or any(map(is_matrix, parts)):
        raise Unreadable("A list may hold numbers and one vector, as in [0, w[1:]].", at)
    columns = [column(part) for part in parts]
    dim = Dim("".join(names), sum(part.shape[0].offset for part in columns))

    def compute(frame: Frame) -> Array:
        arrays = [part(frame) for part in columns]
        batch = np.broadcast_shapes(*{array.shape[:ROWS] for array in arrays})
        return np.concatenate([np.broadcast_to(a, batch + a.shape[ROWS:]) for a in arrays], ROWS)

    whole = Term((dim, ONE), compute)
    return transposed(whole) if any(part.shape[1] != ONE for part in parts) else whole
