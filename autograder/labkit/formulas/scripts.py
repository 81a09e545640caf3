"""Subscripts, superscripts and the other marks that follow a factor."""

from collections.abc import Callable

from .limits import Unreadable
from .syntax import NOTHING, Node, bare

POSTFIX = ("power", "subscript", "prime", "transpose", "method")


def head(node: Node) -> Node:
    """The factor without its scripts."""
    while node.kind in POSTFIX:
        node = node.kids[0]
    return node


def with_head(node: Node, new: Node) -> Node:
    """The same scripts on another factor."""
    return node.over(with_head(node.kids[0], new), *node.kids[1:]) if node.kind in POSTFIX else new


def split_scripts(node: Node) -> tuple[list[Node], Node]:
    """What stands below and above a sign such as Σ."""
    below: list[Node] = []
    above = NOTHING
    while node.kind in POSTFIX:
        if node.kind == "subscript" and not below:
            script = bare(node.kids[1])
            below = list(script.kids) if script.kind == "group" else [script]
        elif node.kind == "power" and above is NOTHING:
            above = node.kids[1]
        else:
            raise Unreadable(r"Write the range as in \sum_{n=1}^N.", node.at)
        node = node.kids[0]
    return below, above


def is_on_function(mark: Node) -> bool:
    """True of the prime in σ'(z), and false of that in σ(z)'."""
    call = mark.kids[0]
    return call.kind == "call" and bool(call.kids) and mark.at < call.kids[0].at


def is_differential(node: Node) -> bool:
    return (node.kids[0] if node.kind == "power" else node).is_name("d", r"\partial")


def variables(denominator: list[Node]) -> list[Node]:
    return [node for node in denominator if not is_differential(node)] or [NOTHING]


def tidy_script(node: Node, is_index: Callable[[str], bool]) -> Node:
    """Give one form to each meaning: x^T_n is x_n^T, x^{(n)} is x_n, and (z)_+ is max(0, z)."""
    if node.kind == "method":
        return Node("call", node.text, node.at, *node.kids)
    if node.kind == "power":
        return _tidy_power(node, is_index)
    if node.kind != "subscript" or node.text != "_":
        return node
    base, script = node.kids[0], bare(node.kids[1])
    if base.kind in ("power", "transpose", "prime") and head(base).kind in ("name", "bars"):
        return base.over(tidy_script(node.over(base.kids[0], script), is_index), *base.kids[1:])
    if script.is_name("+"):
        return Node("call", "relu", node.at, bare(base))
    if script.kind in ("relation", "both") and _is_indicator(base):
        return Node("group", "[", node.at, script)
    if base.kind == "bars":
        return base.over(*base.kids, Node("keyword", "ord", node.at, script))
    if base.kind == "call" and base.text == "log" and script.is_name("e"):
        return base
    if base.kind == "call" and base.text == "log" and script.kind == "number":
        return Node("fraction", "", node.at, base, base.over(script))
    if script.kind == "group" and script.kids:
        items = list(script.kids)
    elif script.kind == "slice" and NOTHING in script.kids and any(map(is_index, script.free)):
        everything = script.over(NOTHING, NOTHING)  # X_{n:} is X_{n,:}
        items = [everything if kid is NOTHING else kid for kid in script.kids]
    elif script.kind == "product" and not any(joint.text for joint in script.kids):
        items = [joint.kids[0] for joint in script.kids]
    else:
        items = [script]
    if base.kind == "subscript" and base.text == "lowered" and len(base.kids) == 2:
        base, items = base.kids[0], [base.kids[1], *items]
    return Node("subscript", "lowered", node.at, base, *items)


def _is_indicator(node: Node) -> bool:
    return node.text == "1" or node.is_name("I", r"\delta", r"\chi")


def _tidy_power(node: Node, is_index: Callable[[str], bool]) -> Node:
    base, raised = node.kids
    exponent = bare(raised)
    if exponent.is_name("T"):
        return Node("transpose", "", node.at, base)
    if exponent.is_name("'"):
        return Node("prime", "", node.at, base)
    if exponent.is_name("+", r"\dagger"):
        return Node("superscript plus", "", node.at, base)
    if exponent.kind == "negative" and exponent.kids[0].is_name("T"):
        return Node("call", "inv", node.at, Node("transpose", "", node.at, base))
    bracketed = any(part.kind == "group" and part.text == "(" for part in raised.walk())
    if bracketed and head(base).kind == "name" and not base.is_name("e"):
        sample, *rest = (
            [j.kids[0] for j in exponent.kids] if exponent.kind == "product" else [exponent]
        )
        sample = bare(sample)
        if sample.kind == "name" and is_index(sample.text) and all(r.is_name("T") for r in rest):
            name, *items = base.kids if base.kind == "subscript" else [base]
            lowered = Node("subscript", "lowered", node.at, name, sample, *items)
            return Node("transpose", "", node.at, lowered) if rest else lowered
    if base.kind == "power" and exponent.kind != "name" and base.kids[1].kind in ("name", "number"):
        raise Unreadable("A power of a power needs brackets: (a^b)^c or a^{b^c}.", node.at)
    return node
