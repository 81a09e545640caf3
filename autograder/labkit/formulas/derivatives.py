"""Numeric derivatives, for checking the early steps of a chain."""

import numpy as np

from .algebra import ROWS, column, is_vector, paired
from .context import Context
from .frames import Array, Frame, Term, spread
from .limits import Unreadable
from .scripts import head
from .subscripts import Meaning, subscripted
from .symbols import ONE, SCALAR, Shape
from .syntax import Node, bare

_STEP = 1e-4


def primed(node: Node, term: Term, context: Context, meaning: Meaning) -> Term:
    """σ'(z) is the slope of σ at z. Any other prime is on a function of the only variable."""
    context.used.add("derivative")
    if node.kind == "call" and len(node.kids) == 1:
        step = Node("number", str(_STEP), node.at)
        nudges = step, Node("negative", "", node.at, step)
        above, below = (
            meaning(node.over(Node("add", "", node.at, node.kids[0], n)), context) for n in nudges
        )
        return paired(lambda a, b: (a - b) / (2 * _STEP), above, below, term.shape)
    drawn = [name for name, symbol in context.vocabulary.symbols.items() if not symbol.means]
    if len(drawn) != 1:
        raise Unreadable(
            "A prime on a number is read as a derivative. For a transpose, write ^T.", node.at
        )
    return derivative(term, Node("name", drawn[0], node.at), context, meaning)


def derivative(body: Term, variable: Node, context: Context, meaning: Meaning) -> Term:
    context.used.add("derivative")
    variable = bare(variable.kids[0] if variable.kind == "transpose" else variable)
    vocabulary, letter = context.vocabulary, head(variable).text
    name = letter if letter in vocabulary.symbols else vocabulary.slices.get(letter, ("", 0))[0]
    if not name or context.defined(name, context) or variable.kind not in ("name", "subscript"):
        raise Unreadable(
            "Only a derivative in one of the question's variables can be checked.", variable.at
        )
    whole = _differences(body, name, vocabulary.symbols[name].matrix_shape, variable.at)
    if variable.kind == "name":
        return whole
    if not body.is_scalar:
        raise Unreadable("This derivative cannot be checked.", variable.at)
    # ∂L/∂w_k is the same part of the whole gradient as w_k is of W.
    return subscripted(variable, context, lambda n, c: whole if n.is_name(name) else meaning(n, c))


def _differences(body: Term, name: str, shape: Shape, at: int) -> Term:
    """Central differences in the symbol `name`, with every nudge in one batch of draws."""
    if not (body.is_scalar or shape == SCALAR or (is_vector(body) and shape[1] == ONE)):
        raise Unreadable("This derivative is neither a vector nor a matrix.", at)
    body = column(body) if shape != SCALAR else body

    def compute(frame: Frame) -> Array:
        rows, columns = frame.values[name].shape[ROWS:]
        count, draws = rows * columns, frame.draws
        frame.budget.spend(2 * count * sum(array.size for array in frame.values.values()))
        values = {key: np.concatenate([array] * (2 * count)) for key, array in frame.values.items()}
        nudges = _STEP * np.eye(count).reshape(count, rows, columns)
        values[name] += spread(np.concatenate([nudges, -nudges]).repeat(draws, axis=0))
        wide = Frame(
            frame.sizes, values, 2 * count * draws, frame.budget, frame.indices, frame.terms
        )
        result = body(wide)
        result = np.broadcast_to(result, (wide.draws, *result.shape[1:]))
        above, below = result.reshape(2, count, draws, *result.shape[1:])
        slopes: Array = np.moveaxis((above - below) / (2 * _STEP), 0, -1)
        if shape == SCALAR:
            return slopes[..., 0]
        return slopes.reshape(
            *slopes.shape[:-3], *((rows, columns) if body.is_scalar else (slopes.shape[-3], rows))
        )

    if shape == SCALAR or body.is_scalar:
        return Term(shape if body.is_scalar else body.shape, compute)
    return Term((body.shape[0], shape[0]), compute)
