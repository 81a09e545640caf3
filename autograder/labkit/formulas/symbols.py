"""The symbols that a question declares, and their shapes."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Domain = Literal["real", "positive", "probability", "binary", "sign", "class", "one-hot", "biased"]


class Dim(NamedTuple):
    """The length of an axis, such as N or K-1. With no name it is a plain number."""

    name: str
    offset: int = 0

    def __str__(self) -> str:
        if not self.name:
            return str(self.offset)
        return f"{self.name}{self.offset:+}" if self.offset else self.name

    def size(self, sizes: dict[str, int]) -> int:
        return sizes.get(self.name, 0) + self.offset


Shape = tuple[Dim, Dim]
ONE = Dim("", 1)
SCALAR = (ONE, ONE)


def parse_dim(text: str) -> Dim:
    found = re.fullmatch(r"([A-Z])([+-]1)?", text)
    if not found:
        raise ValueError(f"A dimension is a capital letter, as in N, K-1 or D+1, not {text!r}.")
    return Dim(found[1], int(found[2] or 0))


def axes(shape: Shape) -> list[Dim]:
    """No axes for a number, one for a row or column, two for a matrix."""
    return [dim for dim in shape if dim != ONE]


def describe(shape: Shape) -> str:
    rows, columns = shape
    if columns == ONE:
        return "a number" if rows == ONE else f"a column of length {rows}"
    return f"a row of length {columns}" if rows == ONE else f"a matrix of shape {rows}×{columns}"


@dataclass(frozen=True)
class Symbol:
    r"""One name that an answer may use.

    name:    as typed, such as "X", r"\theta" or r"\tilde{w}".
    shape:   "" for a number, "N" for a column, "N D" or "D K-1" for a matrix.
    domain:  where values are drawn. "biased" is real with a leading column of ones.
    rows:    for a matrix, the letter of its rows: with "x", x_n is row n, as a column vector.
    columns: likewise for its columns, as in w_k.
    classes: for the domain "class", the dimension that counts the classes.
    first:   0 if the entries are numbered from 0, as when w_0 is the bias. This holds for every
             axis with the same letter. Otherwise a sum may count from 0 or from 1.
    means:   for a shorthand, its formula in earlier symbols. Students can read this.
    aliases: other spellings, such as "data" or "r".
    """

    name: str
    shape: str = ""
    domain: Domain = "real"
    rows: str = ""
    columns: str = ""
    classes: str = "K"
    first: Literal[0, 1] = 1
    means: str = ""
    aliases: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "aliases", tuple(self.aliases))  # JSON brings a list
        if self.domain not in get_args(Domain):
            raise ValueError(f"{self.name}: the domain must be one of {get_args(Domain)}.")
        if len(self.dims) > 2:
            raise ValueError(f"{self.name}: a shape has at most two dimensions.")
        if self.domain in ("one-hot", "biased") and len(self.dims) != 2:
            raise ValueError(f"{self.name}: the domain {self.domain!r} is for matrices.")

    @property
    def dims(self) -> list[Dim]:
        return [parse_dim(text) for text in self.shape.split()]

    @property
    def matrix_shape(self) -> Shape:
        rows, columns, *_ = *self.dims, ONE, ONE
        return rows, columns
