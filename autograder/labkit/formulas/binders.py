"""What stands under and over a sum or product sign."""

from dataclasses import dataclass, field

from .limits import Unreadable
from .syntax import NOTHING, Node, bare

_HOW = r"Write the range as in \sum_n, \sum_{n=1}^N or \sum_{n : y_n = 1}."


@dataclass
class Range:
    """`letters` is empty when the writer left the index to be understood."""

    letters: list[str] = field(default_factory=list)
    low: Node = NOTHING
    high: Node = NOTHING
    condition: Node = NOTHING
    python: bool = False  # from range(...), which usually counts from 0 wherever it starts

    def require(self, condition: Node) -> None:
        first = self.condition is NOTHING
        self.condition = (
            condition if first else Node("both", "", condition.at, self.condition, condition)
        )

    def around(self, body: Node, operator: Node) -> Node:
        """One "big" node for each letter: (index, low, high, condition, body)."""
        condition = self.condition
        for letter in reversed(self.letters):
            index = Node("index from 0" if self.python else "index", letter, operator.at)
            body = Node(
                "big", operator.text, operator.at, index, self.low, self.high, condition, body
            )
            condition = NOTHING
        return body


def read_range(below: list[Node], above: Node, unknown: set[str]) -> Range:
    """`unknown` holds the names below the sign that nothing else has claimed."""
    found = Range(high=bare(above))
    if len(below) == 1 and bare(below[0]).kind == "group":
        below = list(bare(below[0]).kids)
    for item in below:
        if item.kind == "slice" and item.kids[1].kind in ("relation", "both"):  # n : y_n = 1
            _read_item(item.kids[0], found, unknown)
            found.require(item.kids[1])
        else:
            _read_item(item, found, unknown)
    return found


def _read_item(item: Node, found: Range, unknown: set[str]) -> None:
    item = bare(item)
    if item.kind == "name":
        found.letters.append(item.text)
    elif item.kind == "number":
        found.low = item
    elif item.kind == "product" and all(joint.kids[0].kind == "name" for joint in item.kids):
        found.letters += [joint.kids[0].text for joint in item.kids]
    elif item.kind == "relation" and item.text == "in" and item.kids[0].kind == "name":
        _read_set(item, found)
    elif item.kind == "span" and item.kids[0].text == "=":
        _read_item(item.kids[0], found, unknown)
        found.high = item.kids[1]
    elif item.kind == "relation" and item.text == "=" and item.kids[0].kind == "name":
        found.letters.append(item.kids[0].text)
        found.low = item.kids[1]
        if found.low.kind == "relation":
            raise Unreadable(_HOW, item.at)
    elif item.kind in ("relation", "both"):
        found.require(item)
        if not found.letters:  # j ≠ k sums over j
            names = (node.text for node in item.walk() if node.kind == "name")
            found.letters = [name for name in names if name in unknown][:1]
        if not found.letters:
            raise Unreadable(_HOW, item.at)
    else:
        raise Unreadable(_HOW, item.at)


def _read_set(item: Node, found: Range) -> None:
    letter, source = item.kids
    found.letters.append(letter.text)
    if bare(source).kind == "span":
        found.low, found.high = bare(source).kids
        return
    if source.text == "[" and bare(source).kind == "name":
        found.high = bare(source)
        return
    if source.kind != "call" or source.text != "range" or len(source.kids) not in (1, 2):
        raise Unreadable(f"A set cannot be summed over by name. {_HOW}", item.at)
    one = Node("negative", "", item.at, Node("number", "1", item.at))
    found.low = source.kids[0] if source.kids[1:] else Node("number", "0", item.at)
    found.high = Node("add", "", item.at, source.kids[-1], one)
    found.python = True
