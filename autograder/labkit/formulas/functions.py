"""The functions that an answer may call."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from . import algebra
from .algebra import (
    COLUMNS,
    ROWS,
    Operation,
    column,
    entrywise,
    is_matrix,
    is_square,
    is_vector,
    mapped,
    reduced,
)
from .context import Context
from .frames import Array, Frame, Term, length, number
from .limits import Misfit, Unreadable
from .subscripts import Meaning, as_dim
from .symbols import ONE, axes, describe, parse_dim
from .syntax import Node, bare

_ENTRYWISE: dict[str, Operation] = {
    "sigma": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.logaddexp(0, z),
    "logsigmoid": lambda z: -np.logaddexp(0, -z),
    "sech": lambda z: 1 / np.cosh(z),
    "indicator": lambda z: z,  # of a relation, which is 0 or 1 already
    **{
        name: getattr(np, name)
        for name in ("exp", "log", "log1p", "sqrt", "square", "tanh", "cosh", "sinh")
    },
    "zeros_like": np.zeros_like,
    "ones_like": np.ones_like,
}
_PAIRWISE: dict[str, Operation] = {
    "logaddexp": np.logaddexp,
    "multiply": np.multiply,
    "pow": np.power,
}
_FOLDS: dict[str, Operation] = {
    "sum": np.sum,
    "prod": np.prod,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
}
_MAKERS = {"eye": algebra.identity, "ones": algebra.ones, "zeros": algebra.zeros}
_BARS = r"These bars could be a length or absolute values. Write \|v\| or abs(v)."


def kinked(operation: Operation, left: Term, right: Term, at: int, context: Context) -> Term:
    """An operation that changes its course where `left` passes `right`."""
    operands = algebra.aligned(left, right, context.numpy)
    if not operands:
        raise algebra.misfit("compare", left, right, at)

    def compute(frame: Frame) -> Array:
        a, b = operands[0](frame), operands[1](frame)
        if frame.kinks is not None:
            frame.kinks.append(a - b)
        return np.asarray(operation(a, b), dtype=float)

    return Term(operands[2], compute)


def call(node: Node, context: Context, meaning: Meaning) -> Term:
    name, at = node.text, node.at
    context.used.add(name)
    keywords = {kid.text: kid.kids[0] for kid in node.kids if kid.kind == "keyword"}
    nodes = [kid for kid in node.kids if kid.kind != "keyword"]
    allowed = {"norm": {"ord"}, "clip": {"min", "max"}}.get(name, set())
    if name in _FOLDS or name == "softmax":
        allowed = {"axis", "dim", "keepdims", "keepdim"}
    if keywords.keys() - allowed:
        raise Unreadable(f"{name} takes no {min(keywords.keys() - allowed)}= here.", at)

    if name in _MAKERS and len(nodes) == 1:
        return _made(name, nodes[0], context, meaning)
    if name == "indicator" and not all(bare(n).kind in ("relation", "both") for n in nodes):
        raise Unreadable("An indicator needs a condition, as in [z > 0].", at)
    if name in ("norm", "sum", "softmax") and len(nodes) == 2:
        keywords["ord" if name == "norm" else "axis"] = nodes.pop()

    if name == "clip" and nodes and len(nodes) + len(keywords) in (2, 3):
        clipped, *bounds = nodes
        for side, bound in (dict(zip(("min", "max"), bounds, strict=False)) | keywords).items():
            if not bound.is_name("None"):
                clipped = Node("call", "max" if side == "min" else "min", at, clipped, bound)
        return meaning(clipped, context)

    inside = replace(context, labels=True) if name == "onehot" else context
    terms = [meaning(kid, inside) for kid in nodes]
    if name == "where" and len(terms) == 3:
        return algebra.either(terms[0], terms[1], terms[2], at)
    if name == "stack" and terms:
        return algebra.stacked(terms, at)
    if name in ("max", "min") and len(terms) > 1:
        pick = np.maximum if name == "max" else np.minimum
        return reduce(lambda a, b: kinked(pick, a, b, at, context), terms)
    result = None
    if len(terms) == 1:
        result = _of_one(name, terms[0], keywords, at, context)
    elif len(terms) == 2:
        result = _of_two(name, terms[0], terms[1], at, context)
    if not result:
        raise Unreadable(f"{name} cannot take {len(terms)} argument(s) here.", at)
    return result


def _made(name: str, node: Node, context: Context, meaning: Meaning) -> Term:
    """eye(D), ones(len(y)) and zeros(1)."""
    size = as_dim(node, context)
    if (node.kind, node.text, len(node.kids)) == ("call", "len", 1):
        size = next(iter(axes(meaning(node.kids[0], context).shape)), None)
    if not size or not (size.name or size == ONE) or size.offset < -1:
        raise Unreadable(f"Give {name} a dimension, as in {name}(D).", node.at)
    return _MAKERS[name](size)


def _of_one(
    name: str, term: Term, keywords: dict[str, Node], at: int, context: Context
) -> Term | None:
    if name in _ENTRYWISE:
        return mapped(_ENTRYWISE[name], term)
    if name in ("softmax", "diag", "trace", "len", "prod", "max", "min") and term.is_scalar:
        raise Misfit(f"Here {name} is given one number, and it needs several.", at)
    if name == "sum" and term.is_scalar and not context.numpy:
        raise Misfit("This sum has no index, and what it adds up is a single number.", at)
    if name in _FOLDS:
        return column(reduced(_FOLDS[name], term, _axis(term, keywords, context)))
    zero = number(0)
    simple: dict[str, Callable[[], Term]] = {
        "relu": lambda: kinked(np.maximum, term, zero, at, context),
        "abs": lambda: kinked(lambda a, _: np.abs(a), term, zero, at, context),
        "sign": lambda: kinked(lambda a, _: np.sign(a), term, zero, at, context),
        "transpose": lambda: algebra.transposed(term),
        "inv": lambda: algebra.inverse(term, at),
        "pinv": lambda: algebra.pseudoinverse(term),
        "len": lambda: length(axes(term.shape)[0]),
        "diag": lambda: _diag(term, at),
        "trace": lambda: reduced(np.sum, _diagonal(term, at)),
        "norm": lambda: norm(term, keywords.get("ord"), at),
        "softmax": lambda: _softmax(term, _axis(term, keywords, context)),
        "onehot": lambda: _one_hot(term, at, context),
    }
    return simple[name]() if name in simple else None


def _of_two(name: str, left: Term, right: Term, at: int, context: Context) -> Term | None:
    if name in _PAIRWISE:
        return entrywise(_PAIRWISE[name], f"apply {name} to", left, right, at, broadcast=True)
    match name:
        case "dot":
            return algebra.dot(left, right, at)
        case "inner":
            return inner(left, right, at)
        case "outer":
            return algebra.outer(left, right, at)
        case "solve":
            return algebra.dot(algebra.inverse(left, at), right, at)
    return None


def inner(left: Term, right: Term, at: int) -> Term:
    if axes(left.shape) != axes(right.shape):
        raise algebra.misfit("take the inner product of", left, right, at)
    return reduced(np.sum, entrywise(np.multiply, "multiply", left, right, at, broadcast=True))


def bars(node: Node, context: Context, meaning: Meaning) -> Term:
    """|x| and ‖x‖. Single bars round a vector are its length, unless only entries would fit."""
    inside = [kid for kid in node.kids if kid.kind != "keyword"]
    if node.text == "|" and len(node.kids) == 1:
        term = meaning(node.kids[0], context)
        if is_matrix(term):
            raise Unreadable(_BARS, node.at)
        if term.is_scalar or context.choices.usual(_BARS, node.at):
            return kinked(lambda a, _: np.abs(a), term, number(0), node.at, context)
        return norm(term, None, node.at)
    if len(inside) != 1:
        raise Unreadable("Bars hold one vector or number.", node.at)
    return call(Node("call", "norm", node.at, *node.kids), context, meaning)


def norm(term: Term, order: Node | None, at: int) -> Term:
    kind = bare(order).text if order else "F"
    if kind == "1" and not is_matrix(term):
        return reduced(np.sum, mapped(np.abs, term))
    if kind == "F" or (kind == "2" and not is_matrix(term)):
        return mapped(np.sqrt, reduced(np.sum, mapped(np.square, term)))
    raise Unreadable("The known norms are 1 and 2 for a vector, and F for a matrix.", at)


def _axis(term: Term, keywords: dict[str, Node], context: Context) -> int | None:
    node = keywords.get("axis") or keywords.get("dim")
    if not node:
        return None
    given, rank = as_dim(node, context), len(axes(term.shape))
    if not given or given.name or not -rank <= given.offset < rank:
        raise Misfit(f"This is {describe(term.shape)}, which has no such axis.", node.at)
    return (ROWS, COLUMNS)[given.offset] if rank == 2 else None


def _softmax(term: Term, axis: int | None) -> Term:
    """Over the classes, K, whichever way round the matrix stands, and otherwise along rows."""
    if axis is None:
        axis = ROWS if term.shape[1] == ONE or term.shape[0].name == "K" else COLUMNS

    def softmax(scores: Array) -> Array:
        powers = np.exp(scores - scores.max(axis, keepdims=True))
        shares: Array = powers / powers.sum(axis, keepdims=True)
        return shares

    return mapped(softmax, term)


def _one_hot(labels: Term, at: int, context: Context) -> Term:
    names = [s.classes for s in context.vocabulary.symbols.values() if s.domain == "class"]
    if not names or is_matrix(labels):
        raise Misfit("onehot needs class labels.", at)
    labels, classes = column(labels), parse_dim(names[0])

    def compute(frame: Frame) -> Array:
        matches: Array = 1.0 * (labels(frame) == np.arange(classes.size(frame.sizes)))
        return matches

    return column(Term((labels.shape[0], classes), compute))


def _diag(term: Term, at: int) -> Term:
    if not is_vector(term):
        return _diagonal(term, at)
    (dim,) = axes(term.shape)
    return algebra.paired(np.multiply, term, algebra.identity(dim), (dim, dim))


def _diagonal(term: Term, at: int) -> Term:
    if not is_square(term):
        raise Misfit(f"Only a square matrix has a diagonal, not {describe(term.shape)}.", at)
    return mapped(
        lambda array: array.diagonal(0, ROWS, COLUMNS)[..., None], term, (term.shape[0], ONE)
    )
