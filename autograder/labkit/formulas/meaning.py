"""From a syntax tree to a term: each node gets a shape, and a way to compute its value."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from . import algebra, functions
from .algebra import entrywise, is_matrix, mapped
from .context import Context
from .derivatives import derivative, primed
from .frames import Index, Term, length, number
from .indices import folded, tabulated, value_of
from .limits import MAX_NESTED_SUMS, Misfit, Unreadable
from .powers import power
from .products import multiply
from .scripts import head, is_on_function
from .spellings import DOTS
from .subscripts import comparable, some_dim, subscripted
from .symbols import Dim, describe
from .syntax import NOTHING, Node, bare

_RELATIONS: dict[str, algebra.Operation] = {
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}
_LIST = "This list could be a row or a column. Without ^T it is a column."
_ZERO = "This 0 could be a number or a vector of zeros. Write zeros(D) for the vector."
_COUNT = r"It is unclear whether this counts from 0 or from 1. Write it as in \sum_{n=1}^N."
_ONES = "This 1 could be a number or a vector of ones. Write 1_N for the vector."


def meaning(node: Node, context: Context) -> Term:
    context.budget.spend()
    with context.budget:
        return _by_kind(node, context)


def _by_kind(node: Node, context: Context) -> Term:
    kids, at = node.kids, node.at
    match node.kind:
        case "number":
            return number(float(node.text))
        case "ones":
            vector = context.vocabulary.dims and context.choices.usual(_ONES, at)
            return algebra.ones(some_dim(node, context)) if vector else number(1)
        case "name":
            return _name(node, context)
        case "group" if len(kids) == 1:
            return meaning(kids[0], context)
        case "group" if kids:
            rest = [_block(kid, context) for kid in kids[1:]]
            return algebra.stacked([meaning(kids[0], context), *rest], at)
        case "negative":
            return mapped(np.negative, meaning(kids[0], context))
        case "add":
            return _add(node, context)
        case "product":
            return _product(node, context)
        case "fraction":
            above, below = (meaning(kid, context) for kid in kids)
            if node.text == "wide" and above.is_scalar and not below.is_scalar:
                raise Misfit("You cannot divide by a vector.", at)
            return algebra.divided(above, below, at)
        case "power":
            return power(node, context, meaning)
        case "transpose" if kids[0].text == "1":
            return algebra.transposed(algebra.ones(some_dim(kids[0], context)))
        case "transpose" if kids[0].text == "0":
            return algebra.transposed(_block(kids[0], context))
        case "transpose" if _is_list(kids[0]) and context.choices.usual(_LIST, at):
            return meaning(kids[0], context)
        case "transpose" | "prime":
            term = meaning(kids[0], context)
            if node.kind == "prime" and (term.is_scalar or is_on_function(node)):
                return primed(kids[0], term, context, meaning)
            return algebra.transposed(term)
        case "superscript plus":
            called = "pinv" if is_matrix(meaning(kids[0], context)) else "relu"
            return functions.call(Node("call", called, at, *kids), context, meaning)
        case "subscript":
            return subscripted(node, context, meaning)
        case "call" if node.text == "diag" and len(kids) == 1:
            return functions.call(node, context, _listed)
        case "call":
            return functions.call(node, context, meaning)
        case "bars":
            return functions.bars(node, context, meaning)
        case "angle" if len(kids) == 2:
            return functions.inner(meaning(kids[0], context), meaning(kids[1], context), at)
        case "relation" if node.text != "in":
            left, right = comparable(kids, context, meaning)
            if node.text in _RELATIONS:
                return functions.kinked(_RELATIONS[node.text], left, right, at, context)
            test = np.equal if node.text == "=" else np.not_equal
            return entrywise(lambda a, b: 1.0 * test(a, b), "compare", left, right, at, False)
        case "both":
            left, right = (meaning(kid, context) for kid in kids)
            return entrywise(np.multiply, "combine", left, right, at, False)
        case "cases" if kids and all(kid.kind == "case" for kid in kids):
            return _cases(node, context)
        case "span":
            raise Unreadable(DOTS, at)
        case "big":
            return _big(node, context)
        case "derivative":
            return reduce(
                lambda f, x: derivative(f, x, context, meaning), kids[1:], meaning(kids[0], context)
            )
    raise Unreadable("This is not a number, a vector or a matrix.", at)


def _is_list(node: Node) -> bool:
    return node.kind == "group" and len(node.kids) > 1


def _block(node: Node, context: Context) -> Term:
    """A part in which 0 may stand for a whole vector, as in 0·x and [w_0, 0]."""
    if node.text == "0" and context.vocabulary.dims and context.choices.usual(_ZERO, node.at):
        return algebra.zeros(some_dim(node, context))
    return meaning(node, context)


def _name(node: Node, context: Context) -> Term:
    name, vocabulary = node.text, context.vocabulary
    if index := context.index(name):
        return value_of(index)
    context.used.add(name)
    if term := context.defined(name, context):
        return term
    if name in vocabulary.symbols:
        return Term(vocabulary.symbols[name].matrix_shape, lambda frame: frame.values[name])
    if name in vocabulary.dimensions:
        return length(Dim(name))
    if name == "e":
        return number(math.e)
    if name == "I":
        return algebra.identity(some_dim(node, context))
    raise vocabulary.unknown(name, node.at)


def _listed(node: Node, context: Context) -> Term:
    """The argument of diag, where diag(p_n) lists p_n for every n."""
    inner = replace(context, free={})
    term = meaning(node, inner)
    return tabulated(term, list(inner.free.values()), context)


def _add(node: Node, context: Context) -> Term:
    terms = [meaning(kid, context) for kid in node.kids]
    widest = max(terms, key=lambda term: (is_matrix(term), not term.is_scalar))
    for i, (kid, term) in enumerate(zip(node.kids, terms, strict=True)):
        operands = algebra.aligned(widest, term, context.numpy)
        if not operands:
            raise algebra.misfit("add", widest, term, kid.at)
        terms[i] = operands[1]
    return Term(widest.shape, lambda frame: reduce(np.add, [term(frame) for term in terms]))


def _product(node: Node, context: Context) -> Term:
    joints, factors = [], []
    for joint, following in zip(node.kids, [*node.kids[1:], NOTHING], strict=True):
        factor = joint.kids[0]
        after = following.kids[0] if following.kids and not following.text else NOTHING
        if bare(after).kind in ("relation", "both") and (
            factor.kind == "ones" or factor.is_name("I", r"\delta", r"\chi")
        ):
            factors.append(number(1))  # the sign of an indicator
        else:
            _refuse_call(factor, after, context)
            factors.append(_block(factor, context))
        joints.append(joint)
    return multiply(joints[1:], factors, context)


def _refuse_call(factor: Node, after: Node, context: Context) -> None:
    """p(1 - p) is a product. p(x_n) looks just the same when typeset, but was meant as a call."""
    name = head(factor).text
    called = after.text == "(" and all(
        head(kid).kind == "name" and kid.kind != "power" for kid in after.kids
    )
    if (
        called
        and head(factor).kind == "name"
        and factor.kind in ("name", "subscript")
        and context.defined(name, context)
    ):
        raise Unreadable(
            f"{name} is not a function here. Leave out the brackets after it.", after.at
        )


def _cases(node: Node, context: Context) -> Term:
    """The first case whose condition holds."""
    context.used.add("cases")
    result = number(math.nan)
    for case in reversed(node.kids):
        value = meaning(case.kids[0], context)
        result = (
            value
            if case.kids[1] is NOTHING
            else algebra.either(_scalar(case.kids[1], context), value, result, case.at)
        )
    return result


def _scalar(node: Node, context: Context) -> Term:
    term = meaning(node, context)
    if not term.is_scalar:
        raise Misfit(f"A number is needed here, not {describe(term.shape)}.", node.at)
    return term


def _big(node: Node, context: Context) -> Term:
    letter, low, high, condition, body = node.kids
    if len(context.bound) == MAX_NESTED_SUMS:
        raise Unreadable(f"Sums and products may nest at most {MAX_NESTED_SUMS} deep.", node.at)
    context.used.add(node.text)
    vocabulary = context.vocabulary
    if (
        high.kind == "name"
        and high.text.upper() in vocabulary.dimensions
        and not context.index(high.text)
    ):
        high = Node("name", high.text.upper(), high.at)  # Σ_{i=1}^n
    bounds = [None if bound is NOTHING else _scalar(bound, context) for bound in (low, high)]
    from_zero = bare(low).text == "0" or (
        letter.kind == "index from 0" and not context.choices.usual(_COUNT, node.at)
    )
    index = Index(letter.text, node.at, from_zero, bounded=high is not NOTHING)
    context.bound.append(index)
    term = meaning(body, context)
    bounds.append(None if condition is NOTHING else _scalar(condition, context))
    context.bound.pop()
    return folded(node.text, index, bounds, term, context)
