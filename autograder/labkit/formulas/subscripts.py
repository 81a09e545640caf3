"""The meaning of x_n, X_{nd}, w_{y_n}, X[n, :] and w[1:]."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .algebra import COLUMNS, ROWS, column, identity, is_matrix, mapped, ones, transposed
from .context import Context
from .frames import Array, Frame, Term, length
from .indices import claim, index_for, picked, value_of
from .limits import Misfit, Unreadable
from .scripts import head
from .symbols import ONE, Dim, axes, describe, parse_dim
from .syntax import NOTHING, Node, bare

Meaning = Callable[[Node, Context], Term]
_SIZE = "It is unclear how long this is. Give its size, as in I_D or 1_N."
_AXIS = "This could pick a row or a column. Write X_{n,:} or X_{:,d}."
_TURN = "This could be a row or a column. Write a row of X as x_n^T."
_ORDER = "These subscripts could be in either order. Put them on the matrix: row, then column."


def some_dim(node: Node, context: Context) -> Dim:
    """The size of an I or a vector of ones: whichever makes the formula fit."""
    dims = context.vocabulary.dims
    if not dims:
        raise context.vocabulary.unknown(node.text, node.at)
    return dims[context.choices.open(_SIZE, node.at, len(dims))]


def as_dim(node: Node, context: Context) -> Dim | None:
    """N, K-1 or 2, when the node is no more than that."""
    node = bare(node)
    if node.kind == "number" and node.text.isdigit() and len(node.text) < 4:
        return Dim("", int(node.text))
    if node.kind == "name" and node.text in context.vocabulary.dimensions:
        return Dim(node.text)
    parts = [as_dim(kid, context) for kid in node.kids] if node.kind in ("add", "negative") else []
    dims = [dim for dim in parts if dim]
    if not dims or len(dims) < len(parts) or any(dim.name for dim in dims[1:]):
        return None
    if node.kind == "negative":
        return None if dims[0].name else Dim("", -dims[0].offset)
    return Dim(dims[0].name, sum(dim.offset for dim in dims))


def subscripted(node: Node, context: Context, meaning: Meaning) -> Term:
    base, *items = node.kids
    python, vocabulary = node.text == "[", context.vocabulary
    own = base.text in vocabulary.aliases or context.defined(base.text, context)
    if not own and base.kind in ("name", "number", "ones"):
        special = _special(base, items, context, meaning)
        if special:
            return special
    if base.text == "eye" and len(items) == 1 and _classes(items[0], context):
        return meaning(Node("call", "onehot", node.at, *items), context)
    if any(item.is_name("None") for item in items):
        term = meaning(base, context)
        if is_matrix(term) or len(items) != 2 or not any(map(_is_all, items)):
            raise Unreadable("None can only turn a vector, as in v[:, None].", node.at)
        return column(term) if _is_all(items[0]) else transposed(column(term))

    term, order = _source(base, len(items), python, context, meaning)
    if len(items) == 1 and len(order) == 2 and not python:
        across = items[0].is_name("j", term.shape[order[1]].name.lower())  # P_k, X_d
        if across and context.choices.usual(_AXIS, node.at):
            order.reverse()
    if len(items) > len(order):
        count = ("no subscript", "one subscript", "two subscripts")[len(order)]
        raise Misfit(f"This is {describe(term.shape)}, which takes {count}.", node.at)
    whole = term
    for item, axis in zip(items, order, strict=False):
        if item.kind == "slice":
            term = _sliced(term, axis, item, python, context)
        else:
            place, first = position(item, term.shape[axis], python, context, meaning)
            term = picked(term, axis, place, first, item.at)
    if not is_matrix(whole) or len(axes(term.shape)) != 1:
        return term
    # x_n is a column. X_n is written for the row as often as for the column.
    lettered = base.text in vocabulary.slices or base.text.islower()
    if term.shape[0] == ONE and not lettered and context.choices.usual(_TURN, node.at):
        return term
    return column(term)


def _source(
    base: Node, count: int, python: bool, context: Context, meaning: Meaning
) -> tuple[Term, list[int]]:
    """The array that is subscripted, and the axes that its subscripts meet in turn."""
    vocabulary, name = context.vocabulary, base.text if base.kind == "name" else ""
    own = context.defined(name, context)
    symbol = vocabulary.symbols.get(name)
    rank = len(axes(own.shape)) if own else len(symbol.dims) if symbol else 0
    if symbol and symbol.domain == "class" and not context.labels:
        rank = 0  # nobody does arithmetic on a class label, so y_n is a row of the one-hot Y
    matrix, axis = vocabulary.slices.get(name, ("", 0))
    if not matrix and rank < count and name.islower():
        capital = name.upper()  # y_{nk} is an entry of Y
        matrix = (
            capital if capital in vocabulary.symbols or context.defined(capital, context) else ""
        )
    if matrix and rank < count:
        if symbol and symbol.domain == "class" and count == 1:
            context.remark = f"{name} holds class labels, so a row of {matrix} was used for it."
        if axis and count == 2 and context.choices.usual(_ORDER, base.at):
            axis = 0
        term = meaning(Node("name", matrix, base.at), context)
    else:
        term = meaning(base, context)
        axis = int(
            bool(symbol and symbol.columns and not symbol.rows and count == 1 and not python)
        )
    order = [COLUMNS, ROWS] if axis else [ROWS, COLUMNS]
    return term, [axis for axis in order if term.shape[axis] != ONE]


def _special(base: Node, items: list[Node], context: Context, meaning: Meaning) -> Term | None:
    """I_D, 1_N, the unit vector e_k and Kronecker's δ."""
    square = items[0].kind == "product" and len(items[0].free) == 1 and base.text == "I"  # D×D
    size = as_dim(items[0].kids[0].kids[0] if square else items[0], context)
    if size and size.name and (base.is_name("I") or base.text == "1"):
        return identity(size) if base.text == "I" else ones(size)
    if base.is_name("e") and len(items) == 1:
        dim = some_dim(base, context)
        place, first = position(items[0], dim, False, context, meaning)
        return picked(identity(dim), COLUMNS, place, first, base.at)
    if base.is_name(r"\delta", "I") and len(items) == 2:
        return meaning(Node("relation", "=", base.at, *items), context)
    return None


def _classes(node: Node, context: Context) -> Dim | None:
    """If the node is a class label such as y_n, the dimension that it picks from."""
    symbol = context.vocabulary.symbols.get(head(bare(node)).text)
    return parse_dim(symbol.classes) if symbol and symbol.domain == "class" else None


def _is_index(node: Node, context: Context) -> bool:
    return node.kind == "name" and bool(
        context.index(node.text)
        or (context.vocabulary.is_index(node.text) and not context.defined(node.text, context))
    )


def position(
    node: Node, dim: Dim, python: bool, context: Context, meaning: Meaning
) -> tuple[Term, int]:
    """A subscript's value, and the value that would mean the first entry."""
    node, first = bare(node), context.vocabulary.first(dim)
    if _is_index(node, context):
        index = index_for(node.text, node.at, context)
        claim(index, dim, node.at)
        return value_of(index), 0 if index.from_zero else first
    fixed = as_dim(node, context)
    if python and fixed:
        return length(Dim(dim.name, dim.offset + fixed.offset) if _from_end(fixed) else fixed), 0
    term = meaning(node, replace(context, labels=True))
    if not term.is_scalar:
        raise Misfit(f"A subscript must be a number, not {describe(term.shape)}.", node.at)
    indices = [context.index(name) for name in node.free]
    from_zero = _classes(node, context) or any(index and index.from_zero for index in indices)
    return term, 0 if from_zero else first


def comparable(sides: tuple[Node, ...], context: Context, meaning: Meaning) -> list[Term]:
    """The sides of a relation. Labels count from 0, so in y_n = k the index is made to as well."""
    nodes = [bare(side) for side in sides]
    classes = _classes(nodes[0], context) or _classes(nodes[1], context)
    counters = all(_is_index(node, context) or _classes(node, context) for node in nodes)

    def side(node: Node) -> Term:
        if not _is_index(node, context):
            return meaning(node, replace(context, labels=True))
        index = index_for(node.text, node.at, context)
        if classes:
            claim(index, classes, node.at)
        if not counters or index.from_zero:
            return value_of(index)
        return mapped(lambda array: array - context.vocabulary.first(index.dim), value_of(index))

    return [side(node) for node in nodes]


def _from_end(bound: Dim) -> bool:
    return not bound.name and bound.offset < 0


def _is_all(node: Node) -> bool:
    return node.kind == "slice" and node.kids == (NOTHING, NOTHING)


def _sliced(term: Term, axis: int, node: Node, python: bool, context: Context) -> Term:
    """w[1:3] is as in Python. A lowered range, w_{1:3}, includes its end."""
    dim = term.shape[axis]
    low, high = node.kids
    start = Dim("", 0) if low is NOTHING else as_dim(low, context)
    stop = dim if high is NOTHING else as_dim(high, context)
    if not start or not stop or start.name or start.offset < 0 or stop.name not in ("", dim.name):
        raise Unreadable("Write a slice as in w[1:], w[:-1] or w[1:D].", node.at)
    begin, end = start.offset, Dim(dim.name, dim.offset + stop.offset) if _from_end(stop) else stop
    if not python and high is not NOTHING:
        first = context.vocabulary.first(dim)
        begin, end = max(begin - first, 0), Dim(end.name, end.offset + 1 - first)
    if end.name == dim.name:
        end = Dim(dim.name, min(end.offset, dim.offset))
    part = Dim(end.name, end.offset - begin)

    def compute(frame: Frame) -> Array:
        if part.size(frame.sizes) < 1 or end.size(frame.sizes) > dim.size(frame.sizes):
            raise Misfit(f"This slice does not fit in an axis of length {dim}.", node.at)
        return term(frame).take(np.arange(begin, end.size(frame.sizes)), axis)

    return Term((part, term.shape[1]) if axis == ROWS else (term.shape[0], part), compute)
