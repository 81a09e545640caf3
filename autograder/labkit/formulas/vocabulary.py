"""The names of one question, arranged for look-up."""

from collections.abc import Sequence

from .frames import Term
from .limits import Unreadable
from .spellings import WORDS
from .symbols import Dim, Symbol, parse_dim
from .tokens import tokenize

_RESERVED = ("e", "I", "T", "+")


def canonical(spelling: str) -> str:
    r"""The one spelling of a name: "θ" and "theta" give "\theta"."""
    tokens = tokenize(spelling, {})
    if len(tokens) == 1 and tokens[0].type in ("NAME", "FUNCTION", "BIG"):
        return tokens[0].text
    if not (spelling.isascii() and spelling.isidentifier()):
        raise ValueError(rf"{spelling!r} is not a name. Use one such as X, \theta or \tilde{{w}}.")
    return spelling


class Vocabulary:
    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self.symbols = {canonical(symbol.name): symbol for symbol in symbols}
        self.aliases = {name: name for name in self.symbols}
        self.slices: dict[str, tuple[str, int]] = {}  # x → (X, 0), as x_n is a row of X
        dims = []
        for name, symbol in self.symbols.items():
            self.aliases |= {canonical(alias): name for alias in symbol.aliases}
            for axis, letter in enumerate((symbol.rows, symbol.columns)):
                if letter:
                    self.slices[canonical(letter)] = name, axis
            dims += symbol.dims + [parse_dim(symbol.classes)] * (symbol.domain == "class")
        self.aliases |= {letter: letter for letter in self.slices}
        self.dims = list(dict.fromkeys(dims))
        self.dimensions = list(dict.fromkeys(dim.name for dim in dims))
        self.zero_based = {s.dims[0] for s in symbols if s.first == 0 and s.dims}
        self.shorthands: dict[str, Term] = {}
        for name in self.aliases.keys() & WORDS.keys():
            raise ValueError(f"{name} is a function that every answer may use. Do not declare it.")
        if len(self.symbols) < len(symbols) or set(self.symbols) & {*self.dimensions, "e", "T"}:
            raise ValueError("Symbols need names of their own: no repeats, dimensions, e or T.")

    def first(self, dim: Dim | None) -> int:
        """The number of the first entry along an axis."""
        return 0 if dim in self.zero_based else 1

    def is_index(self, name: str) -> bool:
        known = name in self.aliases or name in self.dimensions or name in _RESERVED
        return not known and (len(name.rstrip("'")) == 1 or name == r"\ell")

    def unknown(self, name: str, at: int) -> Unreadable:
        names = [*self.symbols, *(f"{letter}_i" for letter in self.slices), *self.dimensions]
        problem = "needs a subscript" if name in self.slices else "is not a symbol of this question"
        return Unreadable(f"{name} {problem}. You can use {', '.join(dict.fromkeys(names))}.", at)
