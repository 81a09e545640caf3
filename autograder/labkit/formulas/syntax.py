"""From the tokens of one side to a syntax tree, by the grammar in grammar.lark."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from .limits import MAX_DEPTH, TOO_DEEP, Unreadable
from .spellings import DOTS
from .tokens import Token


class Node:
    """A piece of syntax. `at` is its offset in the answer, and `free` the names it leaves open."""

    __slots__ = ("at", "depth", "free", "kids", "kind", "text")

    def __init__(self, kind: str, text: str, at: int, *kids: "Node") -> None:
        self.kind, self.text, self.at, self.kids = kind, text, at, kids
        self.depth: int = 0
        self.free: set[str] = {text} if kind == "name" else set()
        for kid in kids:
            self.free |= kid.free
            if kid.depth >= self.depth:
                self.depth = kid.depth + 1
        if kind == "big":
            self.free.discard(kids[0].text)
        if self.depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP, at)

    def over(self, *kids: "Node") -> "Node":
        return Node(self.kind, self.text, self.at, *kids)

    def is_name(self, *names: str) -> bool:
        return self.kind == "name" and self.text in names

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting += reversed(node.kids)
            yield node


NOTHING = Node("nothing", "", 0)


def bare(node: Node) -> Node:
    """The node without the brackets round it."""
    while node.kind == "group" and len(node.kids) == 1:
        node = node.kids[0]
    return node


class _Builder:
    """One method for each rule. Lark hands over the rule's tokens and finished nodes."""

    def leaf(self, parts: list[Any]) -> Node:
        (token,) = parts
        kind = {"PLUS": "name", "BIG": "operator"}.get(token.type, token.type.lower())
        if token.text == "'":
            kind = "name"
        return Node(kind, token.text, token.at)

    def both(self, parts: list[Any]) -> Node:
        return Node("both", "", parts[1].at, parts[0], parts[2])

    def relation(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        text = sign.text.replace("==", "=")
        if left.kind == "relation":  # 1 <= n <= N
            second = Node("relation", text, sign.at, left.kids[1], right)
            return Node("both", "", sign.at, left, second)
        return Node("relation", text, sign.at, left, right)

    def sum(self, parts: list[Any]) -> Node:
        terms, negative = [], False
        for part in parts:
            if isinstance(part, Token):
                negative ^= part.text == "-"
            else:
                terms.append(Node("negative", "", part.at, part) if negative else part)
                negative = False
        return terms[0] if len(terms) == 1 else Node("add", "", terms[0].at, *terms)

    def product(self, parts: list[Any]) -> Node:
        """A run of factors, with their signs of multiplication in between."""
        run = [
            Node("minus" if p.type == "SIGN" else "joint", p.text, p.at)
            if isinstance(p, Token)
            else p
            for p in parts
            if not (isinstance(p, Token) and p.text == "+")
        ]
        if len(run) == 1 and run[0].kind in ("name", "number"):
            return run[0]
        return Node("run", "", run[0].at, *run)

    def power(self, parts: list[Any]) -> Node:
        return Node("power", parts[1].text, parts[1].at, parts[0], parts[2])

    def subscript(self, parts: list[Any]) -> Node:
        return Node("subscript", "_", parts[1].at, parts[0], parts[2])

    def prime(self, parts: list[Any]) -> Node:
        return Node("prime", "", parts[1].at, parts[0])

    def transpose(self, parts: list[Any]) -> Node:
        return Node("transpose", "", parts[1].at, parts[0])

    def method(self, parts: list[Any]) -> Node:
        return Node("method", parts[1].text, parts[1].at, parts[0], *parts[2].kids)

    def index(self, parts: list[Any]) -> Node:
        return Node("subscript", "[", parts[1].at, parts[0], *parts[2])

    def signed(self, parts: list[Any]) -> Node:
        return Node("negative", "unbraced", parts[0].at, parts[1])

    def fraction(self, parts: list[Any]) -> Node:
        if parts[0].text == "binom":  # a short way to stack two parts
            return Node("group", "matrix", parts[0].at, parts[1], parts[2])
        return Node("fraction", "", parts[0].at, parts[1], parts[2])

    def over(self, parts: list[Any]) -> Node:
        return Node("fraction", "", parts[1].at, parts[0], parts[2])

    def root(self, parts: list[Any]) -> Node:
        if parts[1].text == "[":
            raise Unreadable("Write other roots as powers, as in x^{1/3}.", parts[1].at)
        return Node("call", "sqrt", parts[0].at, bare(parts[1]))

    def group(self, parts: list[Any]) -> Node:
        bracket, items = parts[0], parts[1] if len(parts) == 3 else []
        kind = {"|": "bars", "‖": "bars", "⟨": "angle", "cases": "cases"}.get(bracket.text, "group")
        return Node(kind, bracket.text, bracket.at, *items)

    def given(self, parts: list[Any]) -> Node:
        halves = (Node("group", "(", parts[2].at, *parts[i]) for i in (1, 3))
        return Node("given", "", parts[2].at, *halves)

    def items(self, parts: list[Any]) -> list[Node]:
        if len({separator.type for separator in parts[1::2]}) > 1:
            raise Unreadable("A matrix cannot be typed entry by entry.", parts[1].at)
        return parts[::2]

    def slice(self, parts: list[Any]) -> Node:
        start, stop = (p if isinstance(p, Node) else NOTHING for p in (parts[0], parts[-1]))
        return Node("slice", "", parts[0].at, start, stop)

    def span(self, parts: list[Any]) -> Node:
        return Node("span", "", parts[1].at, parts[0], parts[2])

    def keyword(self, parts: list[Any]) -> Node:
        return Node("keyword", parts[0].text, parts[0].at, parts[2])

    def generator(self, parts: list[Any]) -> Node:
        return Node("generator", "", parts[1].at, *parts[::2])

    def case(self, parts: list[Any]) -> Node:
        return Node("case", "", parts[1].at, parts[0], parts[2] if parts[2:] else NOTHING)


@cache
def _parser() -> Any:
    from lark import Lark  # on first use: most cells that import labkit judge no formula

    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Builder())


def parse(tokens: list[Token]) -> Node:
    from lark import UnexpectedToken

    state = _parser().parse_interactive("")  # each call has its own, so threads may share _parser
    previous = tokens[0]
    for token in [*tokens, Token("$END", "", tokens[-1].at)]:
        try:
            tree: Node = state.feed_token(token)
        except UnexpectedToken:
            raise _complaint(previous, token) from None
        previous = token
    return tree


def _complaint(previous: Token, token: Token) -> Unreadable:
    for dots in (previous, token):
        if dots.type == "DOTS":
            return Unreadable(DOTS, dots.at)
    if token.type == "ACCENT":
        return Unreadable(r"An accent belongs on one letter, as in \tilde{w}_n.", token.at)
    if previous.type in ("POWER", "UNDER") and previous is not token:
        message = f"Put what follows {previous.text} in braces, as in e^{{-z}} or x_{{nd}}."
        return Unreadable(message, previous.at)
    if token.type in ("$END", "CLOSE"):
        advice = r" A fraction has two parts: \frac{a}{b}." * (previous.type in ("CLOSE", "FRAC"))
        return Unreadable(f"Something is missing after this {previous.text}.{advice}", previous.at)
    message = f"{token.text} was not expected here. Is a term or a bracket missing before it?"
    return Unreadable(message, token.at)
