"""Typeset a syntax tree, with brackets wherever a scope was decided.

Only names, numbers and fixed commands are written: never <, >, &, $ or a quotation mark.
"""

from collections.abc import Mapping

from .scripts import head, is_on_function
from .syntax import NOTHING, Node, bare

_RELATIONS = {
    "<": r"\lt",
    ">": r"\gt",
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "in": r"\in",
    "=": "=",
}
_SIGNS = {"⊙": r" \odot ", "⊗": r" \otimes ", "·": r" \cdot "}
_FUNCTIONS = {
    name: "\\" + name for name in ("sigma", "exp", "log", "max", "min", "tanh", "cosh", "sinh")
}
_LOOSE = ("add", "negative", "big", "derivative")
_ATOMS = ("name", "number", "ones", "bars", "angle")


def typeset(tree: Node, signs: Mapping[Node, str]) -> str:
    return _Typesetter(signs).show(tree)


def _brackets(text: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left} {text} \right{right}"


def _name(name: str) -> str:
    if "'" in name:
        return "{" + name.replace("'", r"{}^{\prime}") + "}"
    return name if len(name) == 1 or name[0] == "\\" else rf"\mathrm{{{_escaped(name)}}}"


def _escaped(word: str) -> str:
    return word.replace("_", r"\_")


def _is_argument(joint: Node) -> bool:
    """The (w) of a label such as L(w), which keeps its brackets though a factor needs none."""
    return not joint.text and (joint.kids[0].kind, joint.kids[0].text) == ("group", "(")


def _is_applied(node: Node) -> bool:
    if node.kind != "product" or len(node.kids) != 2:
        return False
    function, argument = node.kids
    return head(function.kids[0]).kind == "name" and _is_argument(argument)


class _Typesetter:
    def __init__(self, signs: Mapping[Node, str]) -> None:
        self.signs = signs

    def show(self, node: Node) -> str:
        node = bare(node)
        kids = node.kids
        match node.kind:
            case "number":
                mantissa, _, exponent = node.text.lower().partition("e")
                return rf"({mantissa} \cdot 10^{{{exponent}}})" if exponent else mantissa
            case "ones":
                return r"\mathbf{1}"
            case "name":
                return _name(node.text)
            case "negative":
                return "-" + self.inside(kids[0], "add", "negative")
            case "add":
                terms = [
                    self.show(k)
                    if k.kind == "negative"
                    else "+" + self.inside(k, "add", "negative")
                    for k in kids
                ]
                return " ".join(terms).removeprefix("+")
            case "product":
                return "".join(
                    self.factor(joint, i == 0, joint is kids[-1]) for i, joint in enumerate(kids)
                )
            case "fraction":
                return rf"\frac{{{self.show(kids[0])}}}{{{self.show(kids[1])}}}"
            case "power" if node not in self.signs:
                return f"{self.base(kids[0])}^{{{self.show(kids[1])}}}"
            case "transpose" | "power":
                return self.base(kids[0]) + r"^{\top}"
            case "prime" if is_on_function(node):
                return self.call(kids[0].text, kids[0].kids, r"^{\prime}")
            case "prime":
                return self.base(kids[0]) + r"^{\prime}"
            case "superscript plus":
                return self.base(kids[0]) + "^{+}"
            case "subscript":
                base = (
                    self.show(kids[0]) if kids[0].kind in _ATOMS else _brackets(self.show(kids[0]))
                )
                items = self.items(kids[1:])
                return f"{base}[{items}]" if node.text == "[" else f"{base}_{{{items}}}"
            case "slice":
                return f"{self.show(kids[0])}{{:}}{self.show(kids[1])}"
            case "call":
                return self.call(node.text, kids)
            case "bars":
                bar = "|" if node.text == "|" else r"\|"
                orders = self.items(tuple(k.kids[0] for k in kids[1:] if k.kind == "keyword"))
                return _brackets(self.items(kids[:1]), bar, bar) + f"_{{{orders}}}" * bool(orders)
            case "angle":
                return _brackets(self.items(kids), r"\langle", r"\rangle")
            case "relation" | "both":
                return _brackets(self.condition(node), "[", "]")
            case "keyword":
                return rf"\mathrm{{{node.text}}}{{=}}{self.show(kids[0])}"
            case "cases":
                return r"\begin{cases} " + r" \\ ".join(map(self.show, kids)) + r" \end{cases}"
            case "case":
                when = (
                    r"\text{otherwise}"
                    if kids[1] is NOTHING
                    else rf"\text{{if }} {self.condition(kids[1])}"
                )
                return rf"{{{self.show(kids[0])}}} \quad {when}"
            case "big":
                return self.big(node)
            case "derivative":
                signs = [
                    r"\nabla " if x is NOTHING else rf"\frac{{\partial}}{{\partial {self.show(x)}}}"
                    for x in kids[1:]
                ]
                looser = () if _is_applied(kids[0]) else ("add", "negative", "product")
                return "".join(signs) + self.inside(kids[0], *looser)
            case "given":
                halves = (", ".join(map(self.condition, half.kids)) for half in kids)
                return _brackets(r" \mid ".join(halves))
            case "group" if node.text in ("[", "matrix"):
                return _brackets(self.items(kids), "[", "]")
            case "nothing":
                return ""
        return _brackets(self.items(kids))

    def items(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.show, nodes))

    def inside(self, node: Node, *looser: str) -> str:
        return _brackets(self.show(node)) if bare(node).kind in looser else self.show(node)

    def base(self, node: Node) -> str:
        plain = bare(node).kind in (*_ATOMS, "subscript", "group", "relation")
        return self.show(node) if plain else _brackets(self.show(node))

    def factor(self, joint: Node, first: bool, last: bool) -> str:
        factor = joint.kids[0]
        looser = ["add", "negative", "product"] if last else [*_LOOSE, "product"]
        if not first and _is_argument(joint):
            looser += ["name", "number", "subscript"]
        text = self.inside(factor, *looser)
        sign = self.signs.get(joint, joint.text if joint.text in ("⊙", "⊗") else "")
        gap = r" \cdot " if text[:1].isdigit() or text.startswith(r"\frac") else r"\, "
        return text if first else _SIGNS.get(sign, gap) + text

    def call(self, name: str, arguments: tuple[Node, ...], mark: str = "") -> str:
        if name == "sqrt":
            return rf"\sqrt{{{self.items(arguments)}}}" + mark
        return (
            _FUNCTIONS.get(name, rf"\operatorname{{{_escaped(name)}}}")
            + mark
            + _brackets(self.items(arguments))
        )

    def condition(self, node: Node) -> str:
        node = bare(node)
        if node.kind == "both":
            return r",\ ".join(map(self.condition, node.kids))
        if node.kind == "relation":
            return f" {_RELATIONS[node.text]} ".join(map(self.show, node.kids))
        return self.show(node)

    def big(self, node: Node) -> str:
        index, low, high, condition, body = node.kids
        below = _name(index.text) + ("" if low is NOTHING else f"={self.show(low)}")
        below += "" if condition is NOTHING else rf"\,:\, {self.condition(condition)}"
        above = "" if high is NOTHING else f"^{{{self.show(high)}}}"
        return rf"\{node.text}_{{{below}}}{above} {self.inside(body, 'add', 'negative')}"
