"""Which power a superscript means: of each entry, of a matrix, an inverse or a transpose."""

import numpy as np

from . import algebra
from .algebra import is_matrix, is_square, mapped
from .context import Context
from .frames import Term
from .limits import Misfit
from .subscripts import Meaning, as_dim
from .symbols import Dim
from .syntax import Node, bare


def power(node: Node, context: Context, meaning: Meaning) -> Term:
    base, exponent = node.kids[0], bare(node.kids[1])
    if base.is_name("e") and not context.index("e"):
        context.used.add("exp")
        return mapped(np.exp, meaning(exponent, context))
    term = meaning(base, context)
    if exponent.is_name("t") and not term.is_scalar:
        t = context.vocabulary.symbols.get("t")
        if not t or (t.dims and t.matrix_shape != term.shape):
            context.signs[node] = "T"
            return algebra.transposed(term)
    for part in exponent.walk():
        if part.kind == "number":
            algebra.check_exponent(float(part.text), part.at)
    whole = as_dim(exponent, context)
    if is_matrix(term) and node.text == "^":
        if whole and not whole.name and (is_square(term) or whole.offset < 0):
            return algebra.matrix_power(term, whole.offset, node.at)
        if not context.numpy and is_square(term):
            raise Misfit("A matrix can only be raised to a whole power.", node.at)
    if is_square(term) and whole == Dim("", -1):
        return algebra.inverse(term, node.at)
    return algebra.raised(term, meaning(exponent, context), node.at)
