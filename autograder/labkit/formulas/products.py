"""Which product a row of factors means: of matrices, entry by entry, or a dot product."""

import numpy as np

from .algebra import aligned, dot, is_matrix, is_square, is_vector, matmul, misfit, outer, paired
from .context import Context
from .frames import Term
from .syntax import Node

_STAR = r"This * could be a matrix product or one entry by entry. Write @ or \odot."
_STAR_VECTORS = r"This * could be a dot product or one entry by entry. Write a^T b or a \odot b."
_DOT = r"This dot could be a dot product or one entry by entry. Write a^T b or a \odot b."
SIDE_BY_SIDE = "Two vectors side by side were multiplied entry by entry. A dot product is a^T b."


def multiply(joints: list[Node], factors: list[Term], context: Context) -> Term:
    """Work from the left, but let a pair that fits go first: t ⊙ Xw is t ⊙ (Xw)."""
    for i in range(len(joints), 0, -1):
        alike = joints[i - 1].text == "⊙" and factors[i - 1].shape == factors[i].shape
        if alike and not (i > 1 and is_square(factors[i - 2])):  # and Xᵀt ⊙ m is Xᵀ(t ⊙ m)
            left, right = factors[i - 1 : i + 1]
            factors[i - 1 : i + 1] = [paired(np.multiply, left, right, left.shape)]
            del joints[i - 1]
    while joints:
        for i in range(min(2, len(joints))):
            product = _exact(factors[i], joints[i], factors[i + 1], context)
            if product:
                break
        else:
            i, product = 0, _loose(factors[0], joints[0], factors[1], context)
        factors[i : i + 2] = [product]
        del joints[i]
    return factors[0]


def _exact(left: Term, joint: Node, right: Term, context: Context) -> Term | None:
    sign, at = joint.text, joint.at
    if left.is_scalar or right.is_scalar:
        return paired(np.multiply, left, right, right.shape if left.is_scalar else left.shape)
    if sign == "@":
        if left.shape[1] != right.shape[0]:
            context.signs[joint] = "·"
        return dot(left, right, at)
    if sign == "⊗":
        return outer(left, right, at)
    chained, alike = left.shape[1] == right.shape[0], left.shape == right.shape
    if sign == "⊙":
        return _entrywise(left, joint, right, context) if alike else None
    if sign in ("*", "·") and alike and is_vector(left):
        if sign == "*":
            inner = not context.numpy_products and context.choices.usual(_STAR_VECTORS, at)
        else:
            inner = not context.choices.usual(_DOT, at)
        if not inner:
            return _entrywise(left, joint, right, context)
        context.signs[joint] = "·"
        return dot(left, right, at)
    if sign == "*" and (is_matrix(left) or is_matrix(right)) and aligned(left, right, True):
        by_entry = context.numpy_products or (chained and context.choices.usual(_STAR, at))
        if by_entry:
            return _entrywise(left, joint, right, context)
    return matmul(left, right) if chained else None


def _loose(left: Term, joint: Node, right: Term, context: Context) -> Term:
    if not joint.text and is_vector(left) and left.shape == right.shape:
        context.remark = SIDE_BY_SIDE
    elif joint.text not in ("*", "⊙"):
        raise misfit("multiply", left, right, joint.at)
    return _entrywise(left, joint, right, context)


def _entrywise(left: Term, joint: Node, right: Term, context: Context) -> Term:
    operands = aligned(left, right, broadcast=True)
    if not operands:
        raise misfit("multiply", left, right, joint.at)
    context.signs[joint] = "⊙"
    return paired(np.multiply, *operands)
